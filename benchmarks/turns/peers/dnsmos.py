"""DNSMOS P.808 on a call's last nine seconds, once a second."""

import asyncio
from functools import cache

from benchmarks.scorer.dnsmos import Dnsmos
from sayback.audio import RATE, from_pcm

shared_model = cache(Dnsmos)


class Judge:
    def __init__(self):
        self._pcm = bytearray(2 * 9 * RATE)

    def push(self, pcm):
        self._pcm += pcm
        del self._pcm[: len(pcm)]

    async def run(self):
        model = shared_model()
        while True:
            await asyncio.gather(asyncio.to_thread(model.rate, from_pcm(bytes(self._pcm))), asyncio.sleep(1))
