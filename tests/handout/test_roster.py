"""Rosters as gradebooks export them, and as people type them."""

from io import StringIO

import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from reportgen.handout.roster import Student, enrolled, read_roster

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (481),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,20.00,(read only)
"One, Student",31,0071,s1,A,18.00,90
"Två, Student",32,0072,s2,B,,
"Student, Test",99,,5f3a,A,,
"""
MOODLE = """"First name","Last name","ID number","Email address",Groups
Student,One,0071,s1@example.org,A
Student,Två,0072,s2@example.org,B
"""
BLACKBOARD = """"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"
"One"\t"Student"\t"s1"\t"0071"\t"2031-10-01 10:00:00"
"Två"\t"Student"\t"s2"\t"0072"\t""
"""


@pytest.fixture
def roster(tmp_path):
    def read(text, *options, encoding="utf-8"):
        (tmp_path / "roster.xls").write_text(text, encoding=encoding)
        return read_roster(tmp_path / "roster.xls", *options)

    return read


def ids(roster):
    return [student.id for student in roster.students]


@pytest.mark.parametrize(
    ("text", "encoding", "system", "name"),
    [
        (CANVAS, "utf-8-sig", "canvas", "Två, Student"),
        (MOODLE, "utf-8", "moodle", "Student Två"),
        (MOODLE.replace(",", ";"), "cp1252", "moodle", "Student Två"),
        (BLACKBOARD, "utf-16", "blackboard", "Student Två"),
    ],
)
def test_an_export_is_read_as_it_is_with_its_leading_zeros(roster, text, encoding, system, name):
    found = roster(text, encoding=encoding)
    assert (ids(found), found.system, found.students[1].name) == (["0071", "0072"], system, name)


def test_canvas_columns_may_come_in_any_order(roster):
    table = pd.read_csv(StringIO(CANVAS), dtype=str)
    assert ids(roster(table.iloc[:, ::-1].to_csv(index=False))) == ["0071", "0072"]


def test_a_column_with_a_gap_gives_way_to_a_complete_one_unless_the_class_has_used_it(roster):
    gappy = MOODLE.replace("0072", "")
    assert ids(roster(gappy)) == ["s1@example.org", "s2@example.org"]
    with pytest.raises(ReportgenError, match='row 3 has no id in the column "ID number"'):
        roster(gappy, None, "ID number")


def test_the_column_of_ids_can_be_named(roster):
    assert ids(roster(CANVAS, "sis login id")) == ["s1", "s2"]
    with pytest.raises(ReportgenError, match='Did you mean "SIS Login ID"'):
        roster(CANVAS, "SIS Logon ID")


def test_a_workbook_gives_whole_numbers_without_a_point(tmp_path):
    pd.DataFrame({"ID": [1001, "007"], "Name": ["A", None]}).to_excel(
        tmp_path / "r.xlsx", startrow=2
    )
    assert ids(read_roster(tmp_path / "r.xlsx")) == ["1001", "007"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,name\n1,A\n2,B\nx3,\n\nExported on 3 May\n", ["1", "2", "x3"]),
        ("Class list\n\nid,name\n007,A a\n\nS2,B b\n1004,D d\n", ["007", "S2", "1004"]),
        ("id\nNA\n0\n", ["NA", "0"]),
        ("name;id\nOne, Student;1\nTwo, Student;2\n", ["1", "2"]),
    ],
)
def test_titles_notes_and_gaps_lose_no_student(roster, text, expected):
    assert ids(roster(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id\nab1\nb\n AB1 \n", "rows 2 and 4 have the same id"),
        ("student,name\na,A\n", '(?s)no column "id".*--id-column'),
        ("name,id\nOne, Student,1\n", "row 2 has more cells than the header"),
        ("id,name\n", "from 1 to 5,000 students"),
        ("", "is empty"),
    ],
)
def test_a_fault_is_named(roster, text, message):
    with pytest.raises(ReportgenError, match=message):
        roster(text)


def test_ids_that_would_share_a_folder_get_one_each_and_keep_it():
    first = enrolled([], [Student(id_) for id_ in ("a/b", "answers.csv", "..")])
    later = enrolled(first, [Student("a-b"), Student("A/B", "Renamed")])
    assert [(s.id, s.folder) for s in later] == [
        ("a/b", "a-b"),
        ("answers.csv", "answers.csv-2"),
        ("..", "unnamed"),
        ("a-b", "a-b-2"),
    ]
    assert later[0].name == "Renamed"


def test_an_id_that_lost_its_zeros_is_not_taken_for_a_new_student():
    with pytest.raises(ReportgenError, match="dropped the leading zeros"):
        enrolled(enrolled([], [Student("0071")]), [Student("71")])
