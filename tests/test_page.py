import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

import scenegraph_search as sgs
from scenegraph_search.server import Server, Service

HOUSE = sgs.load("family-house")
IMAGE, SCRIPT = "<img src=x onerror=alert(1)>", "<script>alert(2)"
PLAIN = f"""\
name: <b>flat</b>
rooms:
  "{SCRIPT}":
    type: living room
    in:
      "{IMAGE}": {{type: coffee table}}
      __proto__: {{type: sofa}}
  kitchen:
    in:
      fridge: {{closed: true}}
      {"counter" * 20}: {{type: counter}}
"""
expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        yield (browser := playwright.chromium.launch(executable_path=chromium, args=quiet))
        browser.close()


@pytest.fixture(scope="module")
def house():
    with Server(Service(HOUSE)) as server:
        yield server.url


@contextmanager
def visit(browser, url, address="", width=1400, motion="reduce"):
    """A page that must not fail, break its policy, open a dialog or load from elsewhere."""
    with browser.new_context(viewport={"width": width, "height": 800}, reduced_motion=motion) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "status of 4" in message.text or faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.goto(f"{url}/#{address}")
        yield page
        assert not faults


def expect_ranking(page, answer):
    for k, place in enumerate(answer.best(3)):
        row = page.locator("#places li").nth(k)
        expect(row).to_have_attribute("data-place", place.place)
        expect(row.locator(".chance")).to_have_text(f"{place.probability:.0%}")
        expect(row).to_contain_text(answer.reason(place))


def expect_route(page, **options):
    stops = [step.place for step in sgs.plan(HOUSE, "wallet", **options).steps if step.action == "go"]
    for k, place in enumerate(stops[:3]):
        expect(page.locator("#stops strong").nth(k)).to_have_attribute("title", place)


def test_not_here_changes_the_belief_and_the_route(browser, house):
    with visit(browser, house) as page:
        page.get_by_label("Looking for").fill("wallet")
        expect_ranking(page, answer := sgs.where(HOUSE, "wallet"))
        expect_route(page)
        best = answer.places[0].place
        piece = page.locator(f'#plan [data-place="{best}"]')
        lit, routes = piece.evaluate("shape => shape.style.fill"), page.locator("#plan .route").inner_html()

        page.get_by_role("button", name="Not here").first.click()
        expect_ranking(page, sgs.where(HOUSE, "wallet", [best]))
        expect_route(page, searched=[best], start=best)
        assert lit and not piece.evaluate("shape => shape.style.fill")
        assert routes != page.locator("#plan .route").inner_html()

        page.reload()  # the address holds the question
        expect_ranking(page, sgs.where(HOUSE, "wallet", [best]))
        piece.click()
        expect_ranking(page, answer)


def test_the_keyboard_is_enough(browser, house):
    with visit(browser, house) as page:
        expect(page.locator("#plan svg")).to_be_visible()
        expect(page.get_by_label("Looking for")).to_be_focused()
        page.keyboard.type("wallet")
        page.keyboard.press("Tab")
        page.keyboard.type("in study\n")
        expect_ranking(page, answer := sgs.where(HOUSE, "wallet", hints=["in study"]))
        for key in "Tab", "Tab", "Enter":
            page.keyboard.press(key)
        expect_ranking(page, sgs.where(HOUSE, "wallet", [answer.places[0].place], hints=["in study"]))
        expect(page.get_by_role("button", name="Not here").first).to_be_focused()
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Enter")
        expect_ranking(page, answer)


def test_a_bad_address_is_explained(browser, house):
    with visit(browser, house, "target=wallet&hint=somewhere&searched=attic") as page:
        expect(page.get_by_role("alert")).to_contain_text("attic")
        expect(page.locator("#plan svg")).to_be_visible()
        expect(page.locator("#places li")).to_have_count(0)


def test_three_strategies_race_for_one_hidden_object(browser, house):
    truth = HOUSE.copy()
    truth.add("wallet", "kitchen/counter", "on")
    with visit(browser, house, "target=wallet", motion="no-preference") as page:
        page.get_by_role("button", name="Compare").click()
        expect(page.locator(".lane")).to_have_count(3)
        page.get_by_label("Hide it").select_option(label="on kitchen › counter")  # noqa: RUF001
        expect(page.locator("#lanes")).to_have_attribute("aria-busy", "false")
        expect(page.locator("#time")).not_to_have_text("0 s")
        page.get_by_role("slider").press("End")
        for strategy in "greedy", "propagation", "planner":
            lane, episode = (
                page.locator(f"[data-strategy={strategy}]"),
                sgs.simulate(truth, "wallet", strategy=strategy),
            )
            expect(lane.locator(".seconds")).to_have_text(f"{episode.seconds:.0f} s")
            expect(lane.locator(".doing")).to_contain_text("Found it")


def test_edits_show_errors_at_their_lines_and_stay_in_the_tab(browser, house):
    with visit(browser, house, "target=milk") as page:
        page.get_by_role("button", name="Edit the home").click()
        expect(page.locator("#verdict")).to_contain_text("Valid: 10 rooms")
        page.locator("#yaml").fill(PLAIN.replace("closed", "clsed"))
        expect(page.locator("#problems")).to_contain_text("Did you mean 'closed'")
        expect(page.locator("#gutter mark")).to_have_text("10")
        page.get_by_role("button", name="Line 10").click()
        selected = page.locator("#yaml").evaluate("area => area.value.slice(area.selectionStart, area.selectionEnd)")
        assert selected.strip() == "fridge: {clsed: true}"

        page.locator("#yaml").fill(PLAIN)
        expect(page.locator("#plan .pieces polygon")).to_have_count(4)
        with visit(browser, house) as other:
            expect(other.locator("#home-name")).to_have_text("family house")
        page.get_by_role("button", name="Revert").click()
        expect(page.locator("#home-name")).to_have_text("family house")


@pytest.mark.parametrize("home", [sgs.loads(PLAIN), HOUSE], ids=["odd names, no geometry", "house"])
def test_every_view_fits_a_phone_and_names_stay_text(browser, home):
    with Server(Service(home)) as server, visit(browser, server.url, "target=newspaper", width=360) as page:
        expect_ranking(page, answer := sgs.where(home, "newspaper"))
        expect(page.locator("#home-name")).to_have_text(home.name)
        expect(page.locator("#places strong").first).to_have_text(answer.places[0].place.split("/")[-1])
        for view, ready in ("Compare", ".won"), ("Edit the home", "#verdict.valid"), ("Search", "#stops li"):
            page.get_by_role("navigation").get_by_role("button", name=view).click()
            expect(page.locator(ready).first).to_be_visible()
            assert page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")
            assert page.locator("main img, body script, #home-name b").count() == 0


def test_the_page_asks_for_the_token(browser):
    with Server(Service(HOUSE), token="open-sesame") as server, visit(browser, server.url, "target=wallet") as page:
        page.get_by_label("token").fill("open-barley")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("token")
        page.get_by_label("token").fill("open-sesame")
        page.keyboard.press("Enter")
        expect_ranking(page, sgs.where(HOUSE, "wallet"))
