import pytest

import reportgen
from reportgen.api.analyze import load_settings
from tests.tables import cement


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"entre": 3}, '"entre" is not a setting. Did you mean "enter"'),
        ({"choose": "bik"}, 'Did you mean "bic"'),
        ({"sections": ["foward"]}, 'Did you mean "forward"'),
        ({"labels": {"x11": "a"}}, 'Did you mean "x1"'),
        ({"enter": "four"}, '`enter` is "four", but it should be a number'),
        ({"rule": "p", "enter": 4}, "it is a probability"),
        ({"rule": "aic", "remove": 4}, "has no meaning"),
        ({"accent": "red;}"}, "`accent` is"),
        ({"include": ["x1", "x2"], "max_size": 1}, "forces 2 terms"),
        ({"templates": "nowhere"}, "not a folder"),
    ],
)
def test_a_wrong_setting_is_named_with_the_way_out(settings, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        repr(reportgen.analyze(cement(), response="y", resample=False, **settings))


def test_forcing_dependent_terms_or_choosing_what_does_not_exist_is_refused():
    with pytest.raises(reportgen.ReportgenError, match='"twin" is an exact linear combination'):
        reportgen.analyze(cement().assign(twin=cement().x1), response="y", include=["x1", "twin"])
    with pytest.raises(reportgen.ReportgenError, match='choose = "cp" picks no model'):
        reportgen.analyze(cement()[:5], response="y", choose="cp")


def test_paths_are_relative_to_the_config_and_overrides_to_the_caller(tmp_path, monkeypatch):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "r.toml").write_text('\ufeffdata = "d.csv"\r\nresponse = "y"\r\n', "utf-8")
    monkeypatch.chdir(tmp_path)
    settings = load_settings(tmp_path / "a" / "r.toml", response="z", test="t.csv")
    assert (settings.data, settings.test) == (tmp_path / "a" / "d.csv", tmp_path / "t.csv")
    assert settings.response == "z"


def test_broken_toml_names_the_line(tmp_path):
    (tmp_path / "r.toml").write_text('data = "d.csv"\nresponse = y\n')
    with pytest.raises(reportgen.ReportgenError, match="line 2"):
        load_settings(tmp_path / "r.toml")
