"""MiniStack on loopback, with IAM enforced, and the environment in which nothing can reach any other AWS."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from source_monitor_cli.local.aws.routing import isolated_environment

_START_SECONDS = 120


@contextmanager
def ministack(python: Path, folder: Path) -> Iterator[str]:
    """Gives its URL. While this is open, boto3 reaches it for every service, here and in child processes."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with isolated_environment(), (folder / "ministack.log").open("w") as log:
        for name in [name for name in os.environ if name.lower().endswith("_proxy") or "SOURCE_MONITOR_" in name]:
            del os.environ[name]
        os.environ.update(AWS_ENDPOINT_URL=url, SAM_CLI_TELEMETRY="0", SAM_CLI_POLL_DELAY="0.5")
        # MiniStack removes containers when it starts and stops, so it and SAM are given a Docker that is not there.
        os.environ["DOCKER_HOST"] = f"unix://{folder / 'no-docker'}"
        own = {name: value for name, value in os.environ.items() if name.startswith(("AWS_", "DOCKER_HOST"))} | {
            "AUTH": "true",
            "BIND_HOST": "127.0.0.1",
            "MINISTACK_HOST": "127.0.0.1",
            "GATEWAY_PORT": str(port),
            "SFTP_ENABLED": "0",
            "IOT_MTLS_ENABLED": "0",
            "TMPDIR": str(folder),
        }
        with subprocess.Popen([python, "-m", "ministack"], cwd=folder, env=own, stdout=log, stderr=log) as process:
            try:
                _await_port(process, port)
                yield url
            finally:
                process.terminate()


def _await_port(process: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError("MiniStack did not start")
