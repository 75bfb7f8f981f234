import pytest

import reportgen
from tests.tables import EXAMPLES, simulated


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    report = reportgen.analyze(EXAMPLES / "farms" / "report.toml", subsamples=10)
    return report.write(tmp_path_factory.mktemp("farms"), "html")[0].as_uri()


def test_the_page_is_one_offline_file_with_its_own_fonts_and_no_errors(browser, address):
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(address)
    loaded = page.evaluate(
        "document.fonts.ready.then(all => [...all].filter(f => f.status == 'loaded'))"
        ".then(loaded => loaded.map(f => f.family))"
    )
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert errors == []
    assert {"Report Serif", "Report Sans"} <= {family.strip('"') for family in loaded}


def test_every_plot_is_drawn(browser, address):
    page = browser.new_page()
    page.goto(address)
    drawn = page.evaluate("[...document.querySelectorAll('.plot svg')].map(s => s.getBBox().width)")
    assert len(drawn) == page.locator(".plot").count() > 10
    assert min(drawn) > 100


def test_links_lead_to_their_sections_and_steps_fold(browser, address):
    page = browser.new_page()
    page.goto(address)
    page.click("nav >> text=Backward elimination")
    assert -1 < page.locator("#backward h2").bounding_box()["y"] < 100
    step = page.locator("#backward details").first
    assert step.locator("table").is_visible()
    step.locator("summary").click()
    assert not step.locator("table").is_visible()


def test_tables_sort_by_number_in_both_directions(browser, address):
    page = browser.new_page()
    page.goto(address)
    table = page.locator("#subsets table").first

    column = table.locator("th").all_inner_texts().index("AIC")

    def aic_after_a_click():
        table.locator("th").nth(column).click()
        cells = table.locator(f"tbody td:nth-child({column + 1})").all_inner_texts()
        return [float(cell.replace("−", "-")) for cell in cells]

    rising = aic_after_a_click()
    assert rising[0] < 0 < rising[-1]
    assert rising == sorted(rising)
    assert aic_after_a_click() == rising[::-1]


def test_nothing_spills_off_a_phone_even_with_long_names(browser, tmp_path):
    frame = simulated(0).rename(
        columns=lambda name: name if name == "y" else "measurement_" * 4 + name
    )
    path = reportgen.analyze(frame, response="y", subsamples=10).write(tmp_path, "html")[0]
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(path.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
