"""Run `oos serve` and `oos lab` for as long as a test needs them."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

from tiny_book import OOS

TOKEN = "test"
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]

fetch = build_opener(ProxyHandler({})).open


@contextmanager
def running(folder, *arguments, **options):
    with subprocess.Popen([*OOS, *arguments], cwd=folder, text=True, **options) as server:
        try:
            yield server
        finally:
            server.terminate()


@contextmanager
def jupyterlab(folder, scratch, env=os.environ):
    """Yield the address of a JupyterLab that keeps its settings in `scratch`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"http://127.0.0.1:{port}/"
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", *OFFLINE]
    private = {f"JUPYTER_{name}_DIR": str(scratch / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    with running(folder, "lab", *options, env=env | private | {"JUPYTER_TOKEN": TOKEN}) as lab:
        for _ in range(600):
            assert lab.poll() is None
            try:
                fetch(f"{address}api").close()
                break
            except URLError:
                time.sleep(0.2)
        yield address
