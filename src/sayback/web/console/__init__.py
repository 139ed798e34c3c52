"""The pages, the API behind them, and the socket for browser calls."""

from fastapi import APIRouter

from sayback.web.console import pages, records, socket

router = APIRouter()
for part in (pages, records, socket):
    router.include_router(part.router)
