"""Both pages in Firefox. Playwright needs a build of its own, so Selenium drives this one."""

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from reports.making import program

_KEEP_ERRORS = "window.errors = []; addEventListener('error', x => errors.push(x.message))"


class Firefox(webdriver.Firefox):
    def find(self, selector):
        return WebDriverWait(self, 20, 0.05).until(
            lambda _: self.find_element(By.CSS_SELECTOR, selector)
        )

    def visit(self, address):
        self.get("about:blank")
        self.get(address)
        self.find("#dots path")
        self.execute_script(_KEEP_ERRORS)


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    with Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


def test_the_report_keeps_its_view_in_the_address(firefox, made):
    firefox.visit(made[0].as_uri())
    verdicts = []
    for name in ("text", "frequency"):
        Select(firefox.find("#first")).select_by_value(name)
        verdicts.append(firefox.find("#verdict").text)
    firefox.back()
    assert firefox.find("#verdict").text == verdicts[0] != verdicts[1]

    firefox.find("[value=log_loss]").click()
    firefox.find("#language-table summary").click()
    view = firefox.find("main").text
    assert "with a log loss of" in view and not firefox.execute_script("return errors")
    firefox.visit(firefox.current_url)
    assert firefox.find("main").text == view


def test_every_view_of_the_atlas_is_drawn_and_back_returns_to_it(firefox, atlas):
    language = atlas.filled.source.task.languages[0]
    firefox.visit(f"{atlas.path.as_uri()}?view=language")
    firefox.find("#find-language").send_keys(language.code, webdriver.Keys.ENTER)
    assert firefox.find("#subject").text == language.name
    firefox.find("#side a").click()
    views = [firefox.find("#details").text]
    for view in ("cross", "family", "feature"):
        firefox.find(f"[name=view][value={view}]").click()
        views.append(firefox.find("#details").text)
    assert len(set(filter(None, views))) == 4

    before = firefox.find("#ground").get_attribute("transform")
    webdriver.ActionChains(firefox).drag_and_drop_by_offset(firefox.find("#map"), 80, 0).perform()
    assert firefox.find("#ground").get_attribute("transform") != before
    for view in reversed(views):
        firefox.back()
        assert firefox.find("#details").text == view
    assert not firefox.execute_script("return errors")
