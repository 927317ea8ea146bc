"""Uses a report in Chromium. The arguments: the browser, the page, a scenario, and text that must stay text."""

import pathlib
import re
import sys

from playwright.sync_api import expect, sync_playwright

browser_path, page_path, scenario, hostile = sys.argv[1:]


def visit(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()
    expect(page.locator("[aria-current]")).to_have_text(name)


def open_all(page):
    page.locator("details:not([open]) > summary").evaluate_all("all => all.forEach(own => own.click())")
    expect(page.locator("details[open]:not(:has(> .body))")).to_have_count(0)


def everyday(page):
    headings = [text.split()[0] for text in page.locator("h2").all_inner_texts()]
    assert headings[:3] == ["Violations", "Suspects", "Survivors"], headings
    expect(page.locator("details[open]").first).to_contain_text(hostile)

    visit(page, "Relations")
    page.keyboard.press("/")
    page.keyboard.type("half(2 *")
    expect(page.locator("details", has_text="label(")).to_have_count(0)
    open_all(page)
    expect(page.locator("svg circle").first).to_be_visible()

    visit(page, "Mutants")
    total = page.locator("details").count()
    page.get_by_label("tests").select_option("miss")
    assert 0 < page.locator("details").count() < total
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.tagName") == "SUMMARY":
            break
    page.keyboard.press("Enter")
    expect(page.locator("details[open]")).to_have_count(1)

    visit(page, "Beyond the tests")
    expect(page.locator("table")).to_contain_text("m.half")
    visit(page, "Source")
    row = page.locator(".row", has_text="return 5 if")
    expect(row).to_contain_text(hostile)
    row.get_by_role("button").press("Enter")
    expect(page.locator(".notes details").first).to_be_visible()
    for name in ("Adequacy", "Targets", "What to do next"):
        visit(page, name)
        open_all(page)

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.get_by_role("button", name="Light / dark").press("Enter")
    assert background() == light


def number(text):
    return int(re.search(r"\((\d+)\)", text).group(1))


def copied(page, label):
    page.locator(f"details[open] dt:text-is('{label}') + dd").first.get_by_role("button", name="Copy").press("Enter")
    expect(page.locator(".copy.done").first).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    for name in page.get_by_role("navigation").get_by_role("link").all_inner_texts():
        visit(page, name)
        open_all(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name


def shop(page):
    assert copied(page, "source") == "shipping_cost(2000)"
    assert copied(page, "paste").startswith("from shop import shipping_cost;")
    assert re.fullmatch(r"covary ignore \w{10} --why '...'", copied(page, "dismiss"))
    assert "\nassert " in copied(page, "add")
    survived, unreached = (number(page.locator("h2", has_text=own).inner_text()) for own in ("Survivors", "Not reach"))

    visit(page, "Mutants")
    options = page.get_by_label("status").locator("option")
    assert {f"survived ({survived})", f"not reached ({unreached})"} <= set(options.all_inner_texts())
    totals = page.locator("tr", has_text="shop.py").locator("td").all_inner_texts()
    assert totals[1:3] == [str(survived), str(unreached)], totals
    page.locator("table").get_by_role("link", name="shop.shipping_cost").click()
    expect(options).to_have_text(["all", f"not reached ({unreached})"])
    open_all(page)
    expect(page.locator("main")).to_contain_text("settle the suspect")

    visit(page, "Mutants")
    for word, is_shown in (("no_coverage", False), ("held_out", False), ("copy", False), ("not reached", True)):
        page.get_by_role("searchbox").fill(word)
        assert page.get_by_role("status").inner_text().startswith("0 of") != is_shown, word
    page.get_by_role("searchbox").fill("")

    page.get_by_role("button", name="Show more").last.click()
    card = page.locator("details").nth(70)
    card.locator("summary").click()
    card.get_by_role("link", name="shop.py:").scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    card.get_by_role("link", name="shop.py:").click()
    expect(page.locator(".row.wanted")).to_be_visible()
    expect(page.locator(".row", has_text="def shipping_cost")).to_contain_text("1 suspect")
    expect(page.locator(".row", has_text="def typical_rating")).to_contain_text("unmet")
    page.go_back()
    expect(card).to_have_attribute("open", "")
    assert place > 1000 and page.evaluate("scrollY") == place

    for address in ("view=gone", "view=source&file=gone.py", "view=mutants&function=gone", "view=mutants&id=gone"):
        page.goto(f"{page.url.partition('#')[0]}#{address}")
        expect(page.get_by_role("alert")).to_contain_text("gone")

    visit(page, "Relations")
    open_all(page)
    expect(page.locator("svg .legend").first).to_contain_text("violated")
    visit(page, "Adequacy")
    expect(page.locator("main")).to_contain_text("k different relations")
    expect(page.locator("table")).not_to_contain_text("undefined")
    page.get_by_role("button", name="Light / dark").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    fits_a_phone(page)


def families(page):
    visit(page, "Families")
    rows = page.locator("tr").count()
    page.get_by_role("searchbox").fill("greeting")
    assert 1 < page.locator("tr").count() < rows
    fits_a_phone(page)


def large(page):
    visit(page, "Mutants")
    expect(page.get_by_role("status")).to_have_text("20000 of 20000")
    assert page.locator("*").count() < 2000
    page.get_by_role("searchbox").fill("0000019999")
    expect(page.get_by_role("status")).to_have_text("1 of 20000")
    visit(page, "Source")
    assert page.locator("*").count() < 2000


def research(page):
    visit(page, "Debates")
    open_all(page)
    expect(page.locator("main")).to_contain_text(hostile)
    visit(page, "Study")
    page.wait_for_function("() => document.querySelector('main img').naturalWidth > 0")
    fits_a_phone(page)


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=browser_path)
    page, faults = browser.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"]), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    page.goto(pathlib.Path(page_path).as_uri())
    globals()[scenario](page)
    assert not faults, faults
    assert page.title().startswith("Covary: ") and page.locator("img[src=x]").count() == 0
