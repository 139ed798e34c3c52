"""Logs on standard error: one JSON object a line, or plain lines on a terminal."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.startswith("sayback")
        details = {name: value for name, value in vars(record).items() if ours and name not in _STANDARD}
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message may quote a caller or a key, so only its type and place are kept.
            frames = traceback.extract_tb(error.__traceback__)
            details["error"] = type(error).__name__
            details["trace"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        when, message = datetime.fromtimestamp(record.created, UTC), record.getMessage().strip()
        if sys.stderr.isatty():
            pairs = (f"{name}={value}" for name, value in details.items())
            return " ".join([f"{when.astimezone():%H:%M:%S}", record.levelname.lower(), message, *pairs])
        line = {"time": when.isoformat(timespec="milliseconds"), "level": record.levelname.lower()}
        return json.dumps(line | {"logger": record.name, "message": message} | details, default=str)


def start_logs(level: str) -> None:
    """Other libraries log only warnings: below that they print addresses, tickets and transcripts."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("sayback").setLevel(level.upper())
