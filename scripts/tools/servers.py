"""Loopback servers: one as fast as can be, and one that stands for a slower link."""

import contextlib
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@contextlib.contextmanager
def nginx(root: Path, scratch: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (scratch / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; sendfile on; "
        f'server {{ listen 127.0.0.1:{port}; root "{root}"; autoindex on; }} }}'
    )
    with subprocess.Popen(["/usr/sbin/nginx", "-p", scratch, "-e", "nginx.log", "-c", "nginx.conf"]) as server:
        try:
            time.sleep(0.3)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


class Pace:
    """Hands out bytes at a steady rate. Time spent idle is not made up for, beyond a router's buffer."""

    def __init__(self, rate: float) -> None:
        self.rate, self.free_at, self.lock = rate, 0.0, threading.Lock()

    def wait(self, size: int) -> None:
        with self.lock:
            self.free_at = due = max(self.free_at, time.monotonic() - 0.02) + size / self.rate
        time.sleep(max(due - time.monotonic(), 0))


@dataclass
class Traffic:
    sent: int = 0


@contextlib.contextmanager
def slow_link(
    root: Path, rate: float, per_connection: bool = False, latency: float = 0, traffic: Traffic | None = None
) -> Iterator[str]:
    """`rate` is in bytes a second. A connection, and each request on it, first waits for `latency`."""
    shared, step, counted = Pace(rate), 256 << 10, traffic or Traffic()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            time.sleep(latency)
            with contextlib.suppress(OSError):
                super().handle()

        def log_message(self, format: str, *args: object) -> None:
            pass

        def do_GET(self) -> None:
            time.sleep(latency)
            path = root / self.path.lstrip("/")
            if path.is_dir():
                listing = "\n".join(file.name for file in path.iterdir()).encode()
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(listing), listing))
                return
            if not path.exists():
                self.wfile.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                return
            size, wanted = path.stat().st_size, self.headers.get("Range")
            first, _, last = (wanted or "bytes=0-").removeprefix("bytes=").partition("-")
            start, end = int(first), int(last) + 1 if last else size
            self.send_response(206 if wanted else 200)
            self.send_header("Accept-Ranges", "bytes")
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{size}")
            self.send_header("Content-Length", str(end - start))
            self.end_headers()
            if self.command == "HEAD":
                return
            pace = Pace(rate) if per_connection else shared
            with path.open("rb") as file:
                for offset in range(start, end, step):
                    pace.wait(min(step, end - offset))
                    sent = self.connection.sendfile(file, offset, min(step, end - offset))
                    counted.sent += sent

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
