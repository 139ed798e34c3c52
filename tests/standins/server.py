"""What every stand-in shares."""

from aiohttp import web

KEY = "stand-in-key-0123456789"


class StandIn:
    """`async with StandIn() as server:` serves on a free loopback port."""

    def __init__(self, *, key=KEY, delay_s=0.0):
        self.key = key
        self.delay_s = delay_s
        self.violations = []
        """Each breach of the protocol that a client has committed."""

    def routes(self):
        raise NotImplementedError

    async def __aenter__(self):
        app = web.Application()
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.http = f"http://127.0.0.1:{self.port}"
        self.ws = f"ws://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
