import asyncio

import pytest
from playwright.async_api import expect

from tests.console.browser import Tabs, assert_usable, chromium
from tests.console.site import calls_site
from tests.console.speaking import VALUES, Caller, microphone_flags, rehearsed_voice
from tests.store.support import until

COUNT_SOUND = """window.soundByRate = {};
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...times) {
  const { sampleRate, duration } = this.buffer;
  if (this.buffer.getChannelData(0).some(Boolean)) soundByRate[sampleRate] = (soundByRate[sampleRate] ?? 0) + duration;
  start.apply(this, times);
};"""


async def ring(site, wav, voice, noise):
    """Talk until the truck is sent, hang up, and return the call's events."""
    async with chromium(*microphone_flags(wav)) as browser:
        tabs = Tabs(browser)
        page = await tabs.open(site, "/")
        caller = Caller(page, wav, voice)
        await page.get_by_role("slider", name="Noise").fill(str(noise))
        await page.get_by_role("button", name="Call", exact=True).click()
        await caller.talk()
        assert caller.events[-1]["type"] == "tool", caller.transcript
        await expect(page.locator("#gates")).to_contain_text(caller.events[-1]["reference"])
        await expect(page.locator("#risk")).to_contain_text("%")
        await page.get_by_role("button", name="Hang up").click()
        assert tabs.faults == []

    path = f"/api/calls/{caller.events[0]['call']}"

    async def ended():
        call = await site.get(path)
        return call["status"] == "ended" and call

    call = await until(ended)
    [job] = call["actions"]
    assert job["arguments"].items() >= VALUES.items(), caller.transcript
    return call


async def hear_a_sample(site, tabs):
    """Listen as far as its first value."""
    page = await tabs.open(site, "/", COUNT_SOUND)
    await page.get_by_role("button", name="Hear a sample call").click()
    await expect(page.locator(".field .value").first).to_be_visible(timeout=120_000)
    await page.get_by_role("button", name="Stop").click()
    seconds = await page.evaluate("() => window.soundByRate")
    assert min(seconds["16000"], seconds["24000"]) > 1, "both sides are heard"
    await assert_usable(page)
    await page.get_by_role("link", name="Board").click()
    await expect(page.locator(".call", has_text="Sample")).to_have_count(1)
    assert tabs.faults == []


@pytest.mark.timeout(300)
async def test_spoken_calls_reach_a_right_dispatch_and_noise_brings_a_read_back(tmp_path):
    """The calls run in real time, so they share one test, and one server."""
    voice = rehearsed_voice()

    async def clean_then_sample():
        call = await ring(site, tmp_path / "clean.wav", voice, noise=0)
        async with chromium() as browser:
            await hear_a_sample(site, Tabs(browser))
        return call

    async with calls_site(speech=True) as site:
        clean, noisy = await asyncio.gather(
            clean_then_sample(), ring(site, tmp_path / "noisy.wav", voice, noise=0.65)
        )
    assert noisy["risk"] > clean["risk"] + 0.1
    steps = [event.get("purpose", event["type"]) for event in noisy["events"]]
    assert "read_back" in steps[: steps.index("tool")]
