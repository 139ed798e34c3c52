import pytest
from playwright.async_api import expect

from sayback.call import load_agent, open_runtime
from tests.console import stories
from tests.console.browser import assert_usable
from tests.console.site import calls_site, serving

pytestmark = pytest.mark.usefixtures("in_text")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def card(page, name):
    return page.locator(f"[data-field={name}]")


async def type_in(page, text):
    await page.get_by_label("Message").fill(text)
    await page.keyboard.press("Enter")
    await expect(page.locator(".caller .bubble").last).to_contain_text(text)


async def test_with_the_microphone_blocked_a_caller_gets_help_by_typing_keys_and_position(tabs):
    here = {"geolocation": {"latitude": 38.8977, "longitude": -77.0365}, "permissions": ["geolocation"]}
    async with calls_site(speech=False) as site:
        page = await tabs.open(site, "/", **here)
        await expect(page.locator("#gates")).to_contain_text("Dispatch is locked")
        await assert_usable(page)
        await button(page, "Call").click()
        await expect(page.locator("#notice")).to_contain_text("Or type a message")
        assert await site.get("/api/calls") == []

        await type_in(page, "My battery is dead")
        await button(page, "Share my position").click()
        await expect(card(page, "location")).to_contain_text("38.8977")
        await type_in(page, "It's a blue Honda Civic")
        await type_in(page, "4TRX882")
        await expect(page.locator("#gates")).to_contain_text("callback number")
        await button(page, "Keypad").click()
        for key in "202":
            await button(page, key).click()
        await page.keyboard.type("5550123#")
        await expect(card(page, "callback")).to_contain_text("+12025550123")
        await assert_usable(page)

        assert await site.get("/api/actions") == []
        await type_in(page, "Yes")
        await expect(page.locator("#gates")).to_contain_text("Dispatch is recorded")
        [job] = await site.get("/api/actions")
        assert job["arguments"].items() >= {"plate": "4TRX882", "callback": "+12025550123"}.items()

        await type_in(page, stories.MARKUP)
        await expect(page.locator("main :is(img, b)")).to_have_count(0)
        await button(page, "Hang up").click()
        await page.get_by_role("link", name="See how each value was heard").click()
        await expect(card(page, "callback")).to_contain_text("Keyed in")
        await page.close()


async def test_a_lost_call_shows_as_lost_and_the_caller_can_ring_again(tabs):
    async with open_runtime(load_agent("roadside"), speech=False) as runtime:
        async with serving(runtime) as site:
            page = await tabs.open(site, "/")
            await type_in(page, "The plate is 4TRX882")
        await expect(page.locator("#notice")).to_contain_text("Connection lost")
        async with serving(runtime, port=site.port) as site:
            await expect(page.locator("#notice")).to_contain_text("The connection is back")
            [kept] = await site.get("/api/calls")
            assert (kept["attention"], kept["fields"]["plate"]["value"]) == ("dropped", "4TRX882")
            await type_in(page, "Hello again")
            await page.close()
    tabs.excuse("net::ERR_")


async def test_a_link_with_a_ticket_lets_a_stranger_call_and_shows_no_way_to_the_records(tabs):
    token = "a long enough secret"
    async with calls_site(speech=False, token=token) as site:
        issued = await site.http.post("/api/tickets", headers={"Authorization": f"Bearer {token}"})
        page = await tabs.open(site, f"/?ticket={(await issued.json())['ticket']}")
        await type_in(page, "The plate is 4TRX882")
        await button(page, "Hang up").click()
        await expect(page.locator("#state")).to_have_text("Call ended")
        assert await page.get_by_role("link").all_inner_texts() == ["Skip to the content", "Sayback"]
