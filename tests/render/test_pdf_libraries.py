"""PDFs on a machine that has Pango and lacks HarfBuzz-Subset."""

from reportgen import analyze
from reportgen.render import pdf
from tests.tables import cement


def test_without_harfbuzz_subset_one_message_gives_the_command(monkeypatch, caplog):
    for module in ("weasyprint.text.ffi", "weasyprint.pdf.fonts"):
        monkeypatch.setattr(f"{module}.harfbuzz_subset", None)
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    pdf._advise_harfbuzz.cache_clear()
    report = analyze(cement(), response="y", resample=False, sections=[])
    with caplog.at_level("WARNING", "reportgen"):
        for _ in range(2):
            assert report.files("pdf")["report.pdf"].startswith(b"%PDF")
    (message,) = caplog.messages
    assert "sudo apt-get install libharfbuzz-subset0" in message
