import shutil
import socket
import subprocess
import time
import uuid
from contextlib import suppress

import pytest
import yaml

from sayback.transports.room_settings import Project

KEY, SECRET = "tests", "a-secret-that-is-long-enough-for-livekit"


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def livekit_url(tmp_path_factory):
    """A real server, kept to loopback.

    Given no STUN server, it hands public ones to its clients, so it is given a silent one here. Its TCP media port
    would listen on every address, so that is off.
    """
    if not shutil.which("livekit-server"):
        pytest.skip("put livekit-server on PATH to test rooms")
    log = tmp_path_factory.mktemp("livekit") / "server.log"
    with socket.socket(type=socket.SOCK_DGRAM) as stun, log.open("w") as output:
        stun.bind(("127.0.0.1", 0))
        config = {
            "port": (port := free_port()),
            "bind_addresses": ["127.0.0.1"],
            "keys": {KEY: SECRET},
            "agents": {"enable_user_data_recording": True},
            "logging": {"level": "info"},
            "rtc": {
                "node_ip": "127.0.0.1",
                "use_external_ip": False,
                "use_ice_lite": True,
                "enable_loopback_candidate": True,
                "ips": {"includes": ["127.0.0.1/32"]},
                "udp_port": free_port(socket.SOCK_DGRAM),
                "tcp_port": 0,
                "stun_servers": [f"127.0.0.1:{stun.getsockname()[1]}"],
            },
        }
        command = [shutil.which("livekit-server"), "--dev", "--config-body", yaml.safe_dump(config)]
        with subprocess.Popen(command, stdout=output, stderr=output, env={}) as server:
            try:
                while True:
                    assert server.poll() is None, log.read_text()
                    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.05)
                yield f"ws://127.0.0.1:{port}"
            finally:
                server.kill()


@pytest.fixture
def project(livekit_url):
    """With an agent name of its own, so that one test's workers never take another's calls."""
    return Project(livekit_url, KEY, SECRET, uuid.uuid4().hex)
