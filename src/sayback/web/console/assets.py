"""The scripts and styles, from memory. Their address holds a digest of them all, so browsers may keep them."""

import hashlib
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

router = APIRouter()

_FOLDER = Path(__file__).parent.parent / "static"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {
    path.relative_to(_FOLDER).as_posix(): (path.read_bytes(), _TYPES[path.suffix])
    for path in sorted(_FOLDER.rglob("*"))
    if path.suffix in _TYPES
}

VERSION = hashlib.sha256(b"".join(content for content, _ in _FILES.values())).hexdigest()[:12]


@router.get("/static/{version}/{path:path}")
async def asset(version: str, path: str) -> Response:
    """During an upgrade, a page from one server may ask another for its files. Those must not be kept."""
    if path not in _FILES:
        raise HTTPException(404)
    content, media_type = _FILES[path]
    keep = "max-age=31536000, immutable" if version == VERSION else "no-store"
    return Response(content, headers={"cache-control": keep}, media_type=media_type)
