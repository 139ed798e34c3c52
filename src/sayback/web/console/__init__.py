"""The pages, the API behind them, and the socket for browser calls."""

from fastapi import APIRouter

from sayback.web.console import assets, pages, records, socket

router = APIRouter()
for part in (assets, pages, records, socket):
    router.include_router(part.router)
