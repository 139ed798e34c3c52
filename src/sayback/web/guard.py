"""Checks on every request: its host name and its origin."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayback.settings import is_loopback
from sayback.web.settings import ServerSettings

HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'self'; img-src 'self' data:; media-src 'self' blob:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "permissions-policy": "microphone=(self), geolocation=(self), camera=()",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app, self._settings = app, settings
        self._public = urlsplit(str(settings.public_url or ""))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        fault = None if scope["type"] == "lifespan" else self._fault(Headers(scope=scope))
        if fault is None:
            await self._app(scope, receive, send_guarded)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await JSONResponse({"detail": fault}, 403)(scope, receive, send_guarded)

    def _fault(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if not self._known(host):
            return "This host name is not served. To serve it, set SAYBACK_PUBLIC_URL and SAYBACK_TOKEN."
        if not self._settings.token and ("x-forwarded-for" in headers or "forwarded" in headers):
            return "This request came through a proxy. Set SAYBACK_PUBLIC_URL and SAYBACK_TOKEN."
        ours = {f"http://{host}", f"https://{host}", f"{self._public.scheme}://{self._public.netloc}"}
        if "origin" in headers and headers["origin"].lower() not in ours:
            return "Requests from other sites are refused. Open the page on this server."
        return None

    def _known(self, host: str) -> bool:
        """On loopback, another name means that some site has pointed its own at this machine."""
        if not is_loopback(self._settings.host):
            return True
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return is_loopback(name) or name == self._public.hostname
