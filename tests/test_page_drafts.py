"""What a browser keeps of people's work, whatever they do with their tabs."""

import json

import pytest
from page_browser import IS_FIREFOX, Site, browser_fixture, drag, paste, point_in, press, service_of, settled, visit
from page_maps import save_map
from page_oracle import COTTAGE
from playwright.sync_api import expect

from scenegraph_search.scene.occupancy import loads_map
from scenegraph_search.server.page.maps import picture_of

browser = browser_fixture()


@pytest.fixture(scope="module")
def cottage():
    with Site(service_of(COTTAGE)) as site:
        yield site


def home(name, piece="bench"):
    return f"name: {name}\nrooms:\n  hall: [{piece}]\n"


def new_tab(page, site, session=None):
    """With `session` it is a duplicate, which starts with a copy of another tab's storage."""
    tab = page.context.new_page()
    tab.goto(f"{site.url}/#view=edit")
    settled(tab)
    if session:
        tab.evaluate("items => Object.assign(sessionStorage, items)", session)
        tab.reload()
        settled(tab)
    return tab


def open_file(page, text):
    file = {"name": "home.yaml", "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("Open a map").set_input_files(file)
    expect(page.locator("#yaml")).to_have_value(text)


def reopen(page, name):
    choice = page.get_by_label("Earlier drafts")
    choice.select_option(choice.locator("option", has_text=f"{name},").first.get_attribute("value"))


def kept(page, site):
    """The texts that a new tab can open."""
    tab = new_tab(page, site)
    texts = []
    for number in range(tab.get_by_label("Earlier drafts").locator("option").count() - 1):
        tab.get_by_label("Earlier drafts").select_option(str(number))
        texts.append(tab.locator("#yaml").input_value())
        press(tab, "Undo")
    tab.close()
    return sorted(texts)


def test_each_home_has_one_draft_until_it_is_deleted(browser, cottage):
    texts = [home(f"flat {letter}") for letter in "abcdefg"]
    with visit(browser, cottage, "view=edit") as page:
        for text in *texts, texts[0]:
            open_file(page, text)
        for piece in "stool", "desk":
            reopen(page, "flat b")
            paste(page, home("flat b", piece))
            press(page, "Revert")
        texts[1] = home("flat b", "desk")
        reopen(page, "flat c")
        reopen(page, "flat d")
        press(page, "Undo")
        paste(page, home("flat c", "sofa"))
        texts[2] = home("flat c", "sofa")

        press(page, "Delete draft")
        expect(page.locator("#yaml")).to_have_value(COTTAGE)
        assert kept(page, cottage) == texts[:2] + texts[3:]
        press(page, "Undo")
        press(page, "Revert")
        for comment in "# a slip\n", "# meant\n":
            paste(page, COTTAGE + comment)
            press(page, "Undo")
        assert kept(page, cottage) == [COTTAGE + "# meant\n", *texts]


def test_tabs_that_change_one_home_each_keep_their_work(browser, cottage):
    with visit(browser, cottage, "view=edit") as page:
        open_file(page, home("flat"))
        twin = new_tab(page, cottage, page.evaluate("({ ...sessionStorage })"))
        for tab, piece in (twin, "desk"), (page, "bed"), (twin, "sofa"), (page, "cot"), (page, "stool"):
            paste(tab, home("flat", piece))
        press(page, "Undo")
        assert kept(page, cottage) == [home("flat", "cot"), home("flat", "sofa")]

        late = new_tab(page, cottage)
        press(late, "Open it")
        paste(late, home("flat", "piano"))
        expect(page.get_by_label("Earlier drafts").locator("option")).to_have_count(3)
        reopen(page, "flat")
        expect(page.locator("#yaml")).to_have_value(home("flat", "piano"))
        press(page, "Undo")
        press(page, "Delete draft")  # this tab's own version, which the browser no longer has
        assert kept(page, cottage) == [home("flat", "piano"), home("flat", "sofa")]


def test_undo_in_a_duplicate_takes_nothing_from_the_first_tab(browser, cottage):
    with visit(browser, cottage, "view=edit") as page:
        open_file(page, home("flat"))
        paste(page, home("flat", "wardrobe"))
        twin = new_tab(page, cottage, page.evaluate("({ ...sessionStorage })"))
        press(twin, "Undo")
        expect(twin.get_by_label("Earlier drafts")).to_be_visible()
        page.close()
        reopen(twin, "flat")
        expect(twin.locator("#yaml")).to_have_value(home("flat", "wardrobe"))


def test_drawing_without_the_server_outlasts_the_tab_and_the_served_home(browser):
    first = Site(service_of(COTTAGE)).__enter__()
    with visit(browser, first, "view=edit") as page:
        settled(page)
        first.__exit__()
        porch = page.locator('[data-room="porch"]')
        drag(page, point_in(porch, 0.5 / 2.5, 0.5), point_in(porch, 1 / 2.5, 5 / 7))
        expect(page.locator("#stalled")).to_contain_text("1 change")
        drag(page, point_in(page.locator('[data-place="porch/stool"]')), point_in(porch, 1.5 / 2.5, 1 / 7))
        expect(page.locator("#stalled")).to_contain_text("2 changes")
        expect(page.get_by_role("button", name="Download")).to_be_enabled()
        if not IS_FIREFOX:  # Playwright is not told of its downloads
            with page.expect_download() as download:
                press(page, "Download")
            assert download.value.path().read_text() == COTTAGE
        page.close()
        with Site(service_of(home("another")), first.port) as second:
            tab = page.context.new_page()
            tab.goto(second.url)
            expect(tab.locator("#offer")).to_contain_text("has a draft: cottage,")
            press(tab, "Open it")
            press(tab, "Edit the home")
            expect(tab.locator("#yaml")).to_have_value(moved := COTTAGE.replace("[0.5, 3.5]", "[1.5, 6]"))
            assert kept(tab, second) == [moved]


def test_a_full_browser_says_so_and_drops_no_draft_to_make_space(browser, cottage):
    fill = """() => {
        for (let size = 2 ** 22, key = 0; size >= 1; ) {
            try { localStorage.setItem(key++, "x".repeat(size)) } catch { size /= 2 }
        }
    }"""
    with visit(browser, cottage, "view=edit") as page:
        open_file(page, home("old", "wardrobe, bed, desk"))
        page.evaluate(fill)
        open_file(page, home("new"))
        reopen(page, "old")
        expect(page.get_by_role("alert")).to_contain_text("cannot keep")
        assert kept(page, cottage) == [home("old", "wardrobe, bed, desk")]
        press(page, "Delete draft")
        expect(page.get_by_role("alert")).to_have_count(0)
        assert kept(page, cottage) == [home("new")]


def test_the_drafts_of_version_0_2_open_with_their_maps_and_their_history(browser, cottage, tmp_path):
    settings, image = save_map(tmp_path)
    picture = picture_of(loads_map(settings.read_text(), image.read_bytes()), "flat.yaml").model_dump()
    mapped = "name: mapped\nmap: flat.yaml\nrooms: {hall: {outline: [[0, 0], [4, 0], [4, 4]]}}\n"
    drafts = [
        {"id": "1-2-3-4", "text": home("latest"), "map": None, "time": 1_790_000_003_000},
        {"id": "5-6-7-8", "text": mapped, "map": picture, "time": 1_790_000_002_000},
        {"id": "9-9-9-9", "text": mapped, "map": picture, "time": 1_790_000_001_000},
    ]
    past = [{"text": None, "map": None}, {"text": home("dropped"), "map": None}]
    tab = {"id": "1-2-3-4", "text": home("latest"), "valid": None, "map": None, "maps": [], "edits": []}
    with visit(browser, cottage, "view=edit") as page:
        settled(page)
        page.evaluate("drafts => localStorage.setItem('drafts', drafts)", json.dumps(drafts))
        old = new_tab(page, cottage, {"draft": json.dumps(tab | {"past": past, "future": []})})
        expect(old.locator("#yaml")).to_have_value(home("latest"))
        press(old, "Undo")
        expect(old.locator("#yaml")).to_have_value(home("dropped"))
        reopen(old, "mapped")
        expect(old.locator(".occupancy")).to_be_visible()
        assert kept(page, cottage) == [home("dropped"), home("latest"), mapped]
