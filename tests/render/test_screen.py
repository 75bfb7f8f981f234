"""Pages as people use them in a browser: on a phone, in the dark, by keyboard, and copying."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import reportgen
from reportgen.render.pages import lightened
from tests.batch.samples import save, trial
from tests.tables import EXAMPLES

PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    out = tmp_path_factory.mktemp("pages")
    reportgen.analyze(EXAMPLES / "farms" / "report.toml", subsamples=10).write(out, "html")
    for name in ("homework", "practice"):
        reportgen.make_handout(EXAMPLES / name / "handout.toml", out / name, formats="html")
    odd = trial(n=1200).rename(columns={"a": "=1+1"})
    files = [save(out / "east.csv", odd.assign(y=odd.y * -1e-6)), save(out / "west.csv", odd)]
    reportgen.run_batch(
        files, out / "batch", response="y", formats="html", resample=False, workers=1
    )
    names = ("report", "homework/practice", "practice/practice", "batch/index", "batch/east/report")
    return {name: (out / f"{name}.html").as_uri() for name in names}


@pytest.fixture
def visit(browser, pages):
    contexts = []

    def visit(name="report", **options):
        contexts.append(browser.new_context(permissions=["clipboard-read"], **options))
        page = contexts[-1].new_page()
        page.goto(pages[name])
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        page.evaluate("document.fonts.ready.then(() => new Promise(done => setTimeout(done, 200)))")
        return page

    yield visit
    for context in contexts:
        context.close()


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def copy(page, locator):
    locator.evaluate("node => getSelection().selectAllChildren(node)")
    page.keyboard.press("Control+C")
    return clipboard(page)


def luminance(colours):
    shares = np.asarray(colours, dtype=float) / 255
    linear = np.where(shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722] + 0.05


def contrast(locator):
    """The ratio of WCAG between the lightest and the darkest pixel."""
    levels = luminance(Image.open(io.BytesIO(locator.screenshot())).convert("RGB"))
    return levels.max() / levels.min()


@pytest.mark.parametrize(
    "name", ["report", "homework/practice", "practice/practice", "batch/index"]
)
def test_on_a_phone_plots_fit_and_a_table_fits_or_keeps_its_first_column_in_view(visit, name):
    page = visit(name, viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for plot in page.locator(".plot").all():
        assert plot.evaluate("p => p.scrollWidth - p.clientWidth") <= 1
    for frame in page.locator(".scroll").all():
        if frame.evaluate("f => (f.scrollLeft = 9999, f.scrollLeft > 1)"):
            first = frame.locator("tbody td").first.bounding_box()
            assert first["x"] == pytest.approx(frame.bounding_box()["x"], abs=1)
            assert first["width"] < 200


def test_a_table_of_givens_stacks_on_a_phone_with_every_value_beside_its_heading(visit):
    page = visit("practice/practice")
    table = page.locator("table.given").first
    headings, values = (table.locator(tag).all_inner_texts()[1:] for tag in ("th", "td"))
    page.set_viewport_size(PHONE)
    page.wait_for_selector(".stacked")
    cells = table.locator("td").all()[1:]
    assert [cell.inner_text().split("\n") for cell in cells] == [
        *map(list, zip(headings, values, strict=True))
    ]
    assert all(box["x"] + box["width"] <= 390 for box in (cell.bounding_box() for cell in cells))


@pytest.mark.parametrize("name", ["report", "homework/practice", "batch/index"])
def test_in_the_dark_the_page_is_dark_and_text_and_plot_labels_stand_out(visit, name):
    page = visit(name, color_scheme="dark", device_scale_factor=2)
    assert max(Image.open(io.BytesIO(page.screenshot())).convert("RGB").getpixel((2, 2))) < 40
    for selector in ("h1", ".answer p", "caption", "td", ".plot text"):
        assert contrast(page.locator(selector).first) > 4.5, selector


@pytest.mark.parametrize("accent", ["#000000", "#0000ff", "#1a4480", "#800000", "#ffffff"])
def test_any_accent_can_be_read_in_the_dark(accent):
    assert luminance([*bytes.fromhex(lightened(accent)[1:])]) / luminance([24, 25, 28]) > 4.5


@pytest.mark.parametrize("scripts", [True, False])
def test_a_copied_fraction_is_true_on_a_calculator(browser, pages, scripts):
    context = browser.new_context(java_script_enabled=scripts, permissions=["clipboard-read"])
    page, other = context.new_page(), context.new_page()
    page.goto(pages["report"])
    other.set_content("<textarea></textarea>")
    page.keyboard.press("Control+A")
    page.keyboard.press("Control+C")
    other.locator("textarea").press("Control+V")
    found = re.findall(r"^F = (\(.*\)) = ([\d.]+?)\.?$", other.input_value("textarea"), re.M)
    context.close()
    assert len(found) > 5
    for arithmetic, result in found:
        assert eval(arithmetic) == pytest.approx(float(result), abs=0.005)


def test_a_click_selects_a_formula(visit):
    page = visit()
    page.locator("#forward .math.display").first.click()
    page.keyboard.press("Control+C")
    assert re.fullmatch(r"F = \([\d.]+ - [\d.]+\)/\([\d.]+/92\) = [\d.]+", clipboard(page))


def test_a_screen_reader_gets_each_fraction_once_and_as_a_fraction(visit):
    page = visit()
    nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    heard = [node for node in nodes if not node["ignored"]]
    fractions = [node for node in heard if node["role"]["value"] == "MathMLFraction"]
    sources = page.eval_on_selector_all(".math", "all => all.map(each => each.dataset.tex)")
    assert len(fractions) == "".join(sources).count(r"\frac") > 5
    texts = [node["name"]["value"] for node in heard if node["role"]["value"] == "StaticText"]
    assert not [text for text in texts if re.search(r"\d/92", text)]


def test_a_table_is_copied_as_plain_numbers_by_its_button_or_by_selecting_it(visit):
    page = visit("batch/east/report")
    frame = page.locator("#model .scroll", has_text="Intercept").first
    frame.locator("xpath=following-sibling::*[1]").locator("button").click()
    rows = {line.split("\t")[0]: line.split("\t")[1:] for line in clipboard(page).splitlines()}
    assert float(rows["'=1+1"][0]) == pytest.approx(-3e-6, rel=1e-3)
    assert "×10" in frame.inner_text()
    assert copy(page, frame.locator("tbody")).splitlines()[-1].split("\t")[1:] == rows["'=1+1"]
    index = visit("batch/index")
    assert "\t1200\t" in copy(index, index.locator("tbody"))


def test_a_table_is_one_tab_stop_and_sorts_by_keyboard(visit):
    page = visit()
    stops = page.evaluate(
        "[...document.querySelectorAll('button, th')].filter(b => b.tabIndex >= 0).length"
    )
    assert stops == page.locator("table").count()
    frame = page.locator("#forward .scroll").first
    assert (
        frame.locator("th button").first.evaluate("b => getComputedStyle(b, '::after').content")
        != "none"
    )
    frame.locator("xpath=following-sibling::*[1]").locator("button").focus()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    names = frame.locator("tbody td:first-child").all_inner_texts()
    assert names == sorted(names)
    assert frame.locator("th").first.get_attribute("aria-sort") == "ascending"


def test_a_link_leads_back_to_the_top_and_from_a_batchs_report_to_its_index(visit):
    page = visit("batch/east/report", viewport=PHONE)
    assert page.title().startswith("east: ")
    assert page.inner_text("h1") == page.title()
    assert not page.locator(".to-top").is_visible()
    page.evaluate("scrollTo(0, 5000)")
    page.click(".to-top")
    page.wait_for_selector(".to-top", state="hidden")
    page.click("text=All reports")
    page.click("table >> text=west")
    assert page.title().startswith("west: ")
    assert visit().locator("text=All reports").count() == 0
