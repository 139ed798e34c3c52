"""The server's socket. It is opened before the models load, so that a busy port is reported at once."""

import errno
import socket

from sayback.errors import SaybackError


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SaybackError(
                f"Port {port} is in use. Stop what has it, or give another with --port."
            ) from None
        raise SaybackError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Check --host and --port."
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
