"""The report page's address: a link, a reload, Back and Forward all give the view that it names."""

import pytest

import walsbench
from reports.browsing import boxes, link_of, shown
from reports.making import submit


def test_back_and_forward_change_the_view_with_the_address(visit, made):
    def pair(page):
        return page.input_value("#first"), page.inner_text("#verdict")

    page = visit(made[0], "#compare")
    steps = [pair(page)]
    for name in ("text", "frequency"):
        page.select_option("#first", name)
        steps.append(pair(page))
    assert len(set(steps)) == 3
    page.go_back()
    assert pair(page) == steps[1] == pair(visit(made[0], link_of(page)))
    page.go_back()
    assert pair(page) == steps[0]
    page.go_forward()
    assert pair(page) == steps[1]

    page.locator("#search").press_sequentially("order")
    assert "search=order" in link_of(page)
    page.go_back()  # a word is one step
    assert (page.input_value("#search"), pair(page)) == ("", steps[1])


def test_a_link_opens_at_the_readers_place_with_the_table_open_and_sorted(visit, made):
    def view(page):
        return shown(page, "#by-language tbody th"), boxes(page, "#language-table")[0]["top"]

    page = visit(made[0])
    page.click("#language-table summary")
    page.locator("#by-language").get_by_role("button", name="patchy").click()
    page.mouse.move(5, 300)
    page.mouse.wheel(0, 200)
    page.wait_for_url("**#breakdowns")
    link = link_of(page)
    names, top = view(visit(made[0], link))
    assert names and (names, top) == (view(page)[0], pytest.approx(view(page)[1], abs=3))


def test_links_go_by_name_and_say_when_it_is_gone(visit, demo):
    def publish(**accuracies):
        files = {f"{x} é+": submit(f"{x}.tsv", demo, share) for x, share in accuracies.items()}
        walsbench.report(files, demo, out="board.html")

    publish(ann=0.9, bob=0.7, cy=0.5)
    page = visit("board.html")
    page.locator("#macro").get_by_role("link", name="bob").click()
    card = link_of(page)
    page.get_by_role("link", name="Head to head").click()
    pair = link_of(page)  # of the two that lead, without having chosen them

    publish(ann=0.5, bob=0.9, cy=0.7)
    assert visit("board.html", card).inner_text("article:target h3").startswith("bob")
    page = visit("board.html", pair)
    assert page.inner_text("#verdict").startswith("bob é+ leads ann é+")
    assert not shown(page, "#gone")

    publish(ann=0.5, cy=0.7)
    for link in (card, pair):
        page = visit("board.html", link)
        assert "“bob é+”" in shown(page, "#gone")[0]
        page.click("#gone button")
        assert not shown(page, "#gone") and "bob" not in link_of(page)
