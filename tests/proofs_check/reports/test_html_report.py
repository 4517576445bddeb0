import os
import re

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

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
