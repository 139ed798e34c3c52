import csv

from playwright.async_api import expect

from sayback import events
from tests.console import stories
from tests.console.browser import assert_usable
from tests.console.site import records_site
from tests.store.support import receiver, until

SPY_ON_SOUND = """const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...times) { window.played = times; start.apply(this, times); };"""


def button(within, name):
    return within.get_by_role("button", name=name)


async def test_the_board_fills_by_itself_with_the_urgent_call_first(tabs, site, store):
    page = await tabs.open(site, "/board")
    await expect(page.get_by_text("No calls yet")).to_be_visible()
    await assert_usable(page)

    shift = await stories.a_shift(store)
    rows = page.locator(".call")
    await expect(rows).to_contain_text(["Danger", "Call dropped", "LiveKit", "4TRX882", "Sample"])
    await assert_usable(page)

    await rows.nth(2).get_by_role("link").focus()
    shift["live"].give("plate", "9ZED001", "Nine zed E D oh oh one.", risk=0.8)
    await expect(rows.nth(2)).to_contain_text("9ZED001")
    await expect(rows.nth(2)).to_contain_text("Bad line")
    await expect(rows.nth(2).get_by_role("link")).to_be_focused()

    await button(rows.first, "Seen to").click()
    await expect(page.locator("#attention .call")).to_contain_text(["Call dropped"])
    await expect(page).to_have_title("(1) Board · Sayback")

    await page.get_by_role("searchbox").fill("4trx 882")
    await expect(rows).to_have_count(1)
    async with page.expect_download() as saving:
        await page.get_by_role("link", name="CSV").click()
    text = (await (await saving.value).path()).read_text("utf-8-sig")
    assert [row["reference"] for row in csv.DictReader(text.splitlines())] == [shift["job"].reference]
    await page.get_by_label("Show", exact=True).select_option("done")
    await expect(page.get_by_text("No call matches")).to_be_visible()


async def test_each_change_by_a_dispatcher_is_delivered_and_none_is_overwritten(tabs, database_url):
    async with receiver() as hook, records_site(database_url, hook.settings) as site:
        await stories.dispatched(site.runtime.store)
        ann, bob = await tabs.open(site, "/board"), await tabs.open(site, "/board")
        for page, name, value in ((ann, "Plate", "4trx 889"), (bob, "Location", "Exit 14")):
            await button(page, "Correct").click()
            await page.get_by_role("textbox", name=name).fill(value)
        await button(ann, "Save").click()
        await expect(ann.locator(".call")).to_contain_text("4TRX889")
        await button(bob, "Save").click()
        await expect(bob.get_by_role("dialog")).to_contain_text("Plate is now “4TRX889”")
        await assert_usable(bob)
        await button(bob, "Save").click()

        await expect(ann.locator(".call")).to_contain_text("Exit 14")
        await button(ann, "Assign").click()
        await expect(ann.locator(".call")).to_contain_text("Assigned")
        await until(lambda: len(hook.taken) == 4)
        await expect(ann.locator(".call")).to_contain_text("Delivered")
        await button(ann, "Send again").click()
        await until(lambda: len(hook.taken) == 5)
        await ann.reload()
        await button(ann, "Cancel").click()
        await button(ann, "Cancel the job").click()
        await until(lambda: len(hook.taken) == 6)

        kinds = [message.type.rpartition(".")[2] for message in hook.taken]
        assert kinds == ["created", "amended", "amended", "assigned", "resent", "cancelled"]
        assert hook.taken[-1].arguments.items() >= {"plate": "4TRX889", "location": "Exit 14"}.items()
        await ann.close()
        await bob.close()
    tabs.excuse("409")


async def test_a_call_shows_how_each_value_was_heard_and_plays_that_stretch(tabs, site, store):
    story = await stories.dispatched(store, recorded=True)
    page = await tabs.open(site, f"/calls/{story.id}", SPY_ON_SOUND)
    steps = page.locator("[data-field=plate] .steps li")
    told = ["55% sure · line risk 62%", "S as in Sierra", "Rejected", "4TRX882", "Read back", "Agreed"]
    await expect(steps).to_contain_text(told)
    await expect(steps.first.locator("mark")).to_have_text("S")
    await expect(page.locator("#transcript")).to_contain_text("Recognising 180 ms")
    await expect(page.locator(".lane .name")).to_contain_text(
        ["Agent", "Caller", "Line risk", "Noise", "Plate"]
    )

    await button(steps.first, "Play").click()
    stored = (await site.get(f"/api/calls/{story.id}"))["events"]
    heard = next(event for event in stored if event.get("doubtful"))
    _, start, length = await page.evaluate("() => window.played")
    assert heard["start"] - 0.2 < start <= heard["start"]
    assert heard["end"] <= start + length < heard["end"] + 0.2
    await assert_usable(page)

    await button(page, "Delete").click()
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(page.get_by_text("No calls yet")).to_be_visible()
    tabs.excuse("404")


async def test_a_live_call_grows_on_its_page_and_markup_stays_text(tabs, site, store):
    story = stories.Story(store)
    await story.log.flush()
    page = await tabs.open(site, f"/calls/{story.id}")
    await expect(page.locator("#standing")).to_have_text("Live")
    await assert_usable(page)

    story.give("location", stories.MARKUP, stories.MARKUP, doubtful=[0])
    story.add(events.ToolRan(name="look_up", arguments={"place": stories.MARKUP}, result=stories.MARKUP * 9))
    await story.end("hung_up")
    await expect(page.locator("#standing")).to_contain_text("Call dropped")
    await expect(page.locator("#playback")).to_contain_text("Not recorded")
    for path, holder in ((page.url, ".caller .bubble"), ("/board", ".call")):
        await page.goto(path)
        await expect(page.locator(holder)).to_contain_text(stories.MARKUP)
        await expect(page.locator("main :is(img, b)")).to_have_count(0)


async def test_the_overview_empty_and_full(tabs, site, store):
    page = await tabs.open(site, "/overview")
    await expect(page.get_by_text("No calls in this period")).to_be_visible()
    await assert_usable(page)

    await stories.a_shift(store)
    await page.get_by_label("Period", exact=True).select_option("7")
    await expect(page.locator(".figure")).to_contain_text(["3", "1", "0.20", "450 ms", "%"])
    await page.get_by_text("as a table").click()
    await expect(page.locator("tbody tr")).to_have_count(7)
    await assert_usable(page)


async def test_a_lost_connection_shows_as_lost_and_recovers(tabs, database_url, store):
    async with records_site(database_url) as site:
        page = await tabs.open(site, "/board")
        await expect(page.get_by_text("No calls yet")).to_be_visible()
    await expect(page.locator("#notice")).to_contain_text("Connection lost")
    await stories.in_danger(store)
    async with records_site(database_url, port=site.port):
        await expect(page.locator(".call")).to_contain_text("Danger")
        await expect(page.locator("#notice")).to_be_empty()
        await page.close()
    tabs.excuse("net::ERR_")


async def test_a_private_board_asks_for_the_token(tabs, database_url, store):
    await stories.in_danger(store)
    async with records_site(database_url, token="a long enough secret") as site:
        page = await tabs.open(site, "/board")
        token = page.get_by_label("Token")
        await token.fill("a guess")
        await token.press("Enter")
        await expect(page.get_by_role("dialog")).to_contain_text("That is not the token")
        await token.fill("a long enough secret")
        await token.press("Enter")
        await expect(page.locator(".call")).to_contain_text("Danger")
        await assert_usable(page)

        await button(page, "Sign out").click()
        await expect(token).to_be_visible()
        await expect(page.locator(".call")).to_have_count(0)
    tabs.excuse("401")
