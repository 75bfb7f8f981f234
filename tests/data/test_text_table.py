"""Tables whose cells all stay text, such as rosters."""

import pytest

from reportgen.data.text_table import read_text_table
from tests.data.farms import saved


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id\n007\n010\n", [["id"], ["007"], ["010"]]),
        ("ID\n007", [["ID"], ["007"]]),
        ("name\nAda King\nNA\n", [["name"], ["Ada King"], ["NA"]]),
        ('name\n"King, Ada"\n"Li, Bo"\n', [["name"], ["King, Ada"], ["Li, Bo"]]),
        ("Class, spring\n\nname,id\nBo,1.0\nCy,\n", [["name", "id"], ["Bo", "1.0"], ["Cy", ""]]),
        ("name;id\nKing, Ada;1\n", [["name", "id"], ["King, Ada", "1"]]),
        ("id,name\n1,A\n2,B\n3,Total\n", [["id", "name"], ["1", "A"], ["2", "B"], ["3", "Total"]]),
    ],
)
def test_cells_stay_as_written(tmp_path, content, expected):
    table = read_text_table(saved(tmp_path, content), lambda name: name.lower() in ("id", "name"))
    assert [table.header, *(row.cells for row in table.rows)] == expected
