import os
import re

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from proofs_check.reports.html import html_page
from proofs_check.reports.mathml import mathml
from proofs_check.reports.prose import key_of

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
FLAGS += ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def source(sample):
    return html_page(*sample)


@pytest.fixture(scope="module")
def browser(program):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in FLAGS + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def page(browser, source, tmp_path):
    (tmp_path / "report.html").write_text(source, encoding="utf-8")
    resize(browser, 1200)
    browser.get((tmp_path / "report.html").as_uri())
    yield browser
    assert browser.get_log("browser") == []


@pytest.fixture(scope="module")
def long_report(papers, tmp_path_factory):
    path = tmp_path_factory.mktemp("papers") / "report.html"
    path.write_text(html_page(*papers), encoding="utf-8")
    return path.as_uri()


@pytest.fixture
def long_page(browser, long_report, request):
    resize(browser, getattr(request, "param", 1280))
    # The same address would be a reload, which keeps the filter and the place.
    browser.get(f"{long_report}?{request.node.name}")
    browser.execute_script("return document.fonts.ready")
    yield browser
    assert browser.get_log("browser") == []


either_width = pytest.mark.parametrize("long_page", [1280, 390], indirect=True)


def in_view(page, selector):
    """All of it is on the screen, and nothing lies over its corners."""
    script = """const it = document.querySelector(arguments[0]), box = it.getBoundingClientRect();
        return [[box.left + 4, box.top + 4], [box.right - 4, box.bottom - 4]].every(
            ([x, y]) => it.contains(document.elementFromPoint(x, y)))"""
    return page.execute_script(script, selector)


def view(page):
    return page.execute_script("return [...document.forms[0].elements].map(x => x.value).concat(scrollY)")


def until(page, condition):
    WebDriverWait(page, 60, 0.02).until(lambda _: condition())


def follow(page, selector):
    page.execute_script("document.querySelector(arguments[0]).click()", selector)
    page.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def resize(browser, width):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def shown(page):
    claims = "[...document.querySelectorAll('.chapter > .claim')]"
    return page.execute_script(f"return {claims}.filter(c => c.offsetHeight).map(c => c.id)")


def test_every_link_stays_in_the_page_and_every_claim_has_one(source, sample):
    ids = re.findall(r' id="([^"]*)"', source)
    targets = set(re.findall(r'(?:href|src)="([^"]*)"', source)) - {"data:,"}
    assert len(ids) == len(set(ids))
    assert {f"#{key_of(id)}" for id in sample[1]} <= targets <= {f"#{id}" for id in ids}
    assert set(re.findall(r"url\((.{5})", source)) == {"data:", "#_arr"}


def test_mathml_keeps_bold_and_escapes_signs():
    assert (
        re.sub("<[^>]+>", "", mathml(r"\boldsymbol{\zeta} < \mathbf{RR} \le \mathbf{1}", display=True))
        == "𝜻&lt;𝐑𝐑≤𝟏"
    )


def test_no_command_is_left_unconverted(source):
    assert not [formula for formula in re.findall("<math.*?</math>", source) if "\\" in formula]


def test_users_text_stays_text(page, hostile):
    claim = page.find_element("id", key_of(hostile))
    assert claim.find_element("css selector", "h3 a").text == hostile
    assert page.execute_script("return document.scripts.length") == 1


def test_mathematics_is_drawn_in_the_embedded_font(page):
    assert page.execute_script("return document.fonts.ready.then(f => [...f].map(x => x.status))") == [
        "loaded"
    ]
    above, below = (
        part.rect for part in page.find_element("css selector", "#lemma3 mfrac").find_elements("xpath", "*")
    )
    assert above["y"] + above["height"] <= below["y"]


def test_search_and_filter_work_by_keyboard(page):
    ActionChains(page).send_keys("/", "ridge risk").perform()
    assert shown(page) == ["lemma3"]
    assert page.find_element("tag name", "output").text == "2 of 18 claims"
    ActionChains(page).send_keys(Keys.BACKSPACE * 5, Keys.TAB, Keys.DOWN).perform()
    assert shown(page) == ["ridge.noise-norm", "lemma3"]


def test_a_node_of_the_graph_leads_to_its_claim_past_the_filter(page):
    Select(page.find_element("tag name", "select")).select_by_value("unknown")
    assert shown(page) == ["eg.hard"]
    node = page.find_element("css selector", ".node.refuted")
    assert "✗" in node.get_attribute("textContent")
    page.execute_script("arguments[0].focus()", node)
    assert len(page.find_elements("css selector", ".edge.traced.broken")) == 1
    ActionChains(page).send_keys(Keys.ENTER).perform()
    assert page.current_url.endswith("#ridge.noise-norm")
    assert page.switch_to.active_element.get_attribute("id") == "ridge.noise-norm"
    assert "ridge.noise-norm" in shown(page)


def test_the_page_fits_a_phone(page):
    resize(page, 360)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360


@either_width
def test_the_first_screen_shows_the_troubled_theorem_under_its_paper(long_page):
    assert long_page.find_element("css selector", ".paper").text == "Second paper"
    assert in_view(long_page, "#_summary .paper th") and in_view(long_page, "#_summary .status.gap")
    assert in_view(long_page, "#_summary a[href='#main']")


def test_the_filter_counts_as_the_summary_does(page, sample):
    rows = [row.text.split() for row in page.find_elements("css selector", ".counts tr:has(.status)")]
    counts = {row[0][1:] or row[1]: next(filter(str.isdigit, row)) for row in rows}
    assert sum(map(int, counts.values())) == len(sample[1])
    for status in ("proved", "refuted", "gap"):
        Select(page.find_element("tag name", "select")).select_by_value(status)
        assert view(page)[2] == f"{counts[status]} of {len(sample[1])} claims"


def test_a_reload_keeps_the_filter_and_the_place(long_page):
    long_page.find_element("tag name", "input").send_keys("easy")
    follow(long_page, "#easy3 h3 a")
    long_page.execute_script("document.getElementById('easy20').scrollIntoView()")
    before = view(long_page)
    long_page.refresh()
    long_page.execute_script("return document.fonts.ready")
    assert view(long_page) == before and before[0] == "easy"
    assert in_view(long_page, "#easy20 h3") and not in_view(long_page, "#easy3 h3")


def test_back_returns_to_the_filter_and_the_place(long_page):
    Select(long_page.find_element("tag name", "select")).select_by_value("gap")
    long_page.execute_script("scrollBy(0, -70)")
    before = view(long_page)
    follow(long_page, "#main a[href='#link11']")
    after = view(long_page)
    assert after[1] == "" and in_view(long_page, "#link11 h3")
    long_page.back()
    until(long_page, lambda: view(long_page) == before)
    assert shown(long_page) == ["main"]
    long_page.forward()
    until(long_page, lambda: view(long_page) == after)


@either_width
def test_filtering_from_far_down_shows_the_results(long_page):
    long_page.execute_script("document.getElementById('link5').scrollIntoView()")
    ActionChains(long_page).send_keys("/", "hard").perform()
    assert in_view(long_page, "#hard h3") and in_view(long_page, "#_filter input")


@either_width
def test_a_formula_has_an_arrow_if_it_is_cut_off(long_page):
    script = """return [...document.querySelectorAll(".formula")].map(
        (it) => [it.scrollWidth > it.clientWidth + 1, getComputedStyle(it).backgroundImage !== "none"])"""
    found = long_page.execute_script(script)
    assert all(is_cut == has_arrow for is_cut, has_arrow in found)
    assert any(is_cut for is_cut, _ in found) == (long_page.execute_script("return innerWidth") < 1280)


@either_width
def test_a_theorem_leads_to_its_node_which_is_whole_and_legible(long_page):
    for theorem, link in (("main", "#main .to-graph"), ("easy29", "#_summary a[href='#_node-easy29']")):
        follow(long_page, link)
        assert in_view(long_page, f"#_node-{theorem}")
    script = "const it = document.querySelector('#_node-main text + text');"
    script += "return it.getScreenCTM().a * parseFloat(getComputedStyle(it).fontSize)"
    assert long_page.execute_script(script) >= 13


def test_a_wide_graph_starts_at_its_last_node(long_page):
    long_page.execute_script("document.querySelector('.graph[open]').scrollIntoView()")
    assert in_view(long_page, "#_node-main") and not in_view(long_page, "#_node-link0")
