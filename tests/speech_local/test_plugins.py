import numpy as np
from livekit import rtc
from livekit.agents import stt

from sayback.speech.local.plugins import STT, TTS, VAD


async def test_livekit_can_speak_find_the_turns_and_transcribe_them():
    voice = TTS()
    silence = rtc.AudioFrame(
        np.zeros(voice.sample_rate, np.int16).tobytes(), voice.sample_rate, 1, voice.sample_rate
    )
    async with stt.StreamAdapter(stt=STT(), vad=VAD(silence_s=0.5)).stream() as stream:
        for text in ("My car has broken down.", "Please send some help."):
            for frame in (silence, await voice.synthesize(text).collect(), silence):
                stream.push_frame(frame)
        stream.end_input()
        events = [event async for event in stream]
    first, second = (event.alternatives[0].text for event in events if event.alternatives)
    assert "car" in first
    assert "help" in second
