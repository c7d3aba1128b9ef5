"""A loopback server that misbehaves on request."""

import contextlib
import mmap
import random
import socket
import subprocess
import threading
import time
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

Request = namedtuple("Request", "path headers time")


def content_of(file):
    """A large file is mapped: a real wheel is asked for in many ranges, and reading all of it for each takes minutes."""
    if file.stat().st_size < 64 << 20:
        return file.read_bytes()
    with file.open("rb") as opened:
        return mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        fault = self.server.note(Request(path, self.headers, time.monotonic()))
        file = self.server.root / path.lstrip("/")
        if file.is_dir() and self.server.lists_folders:
            body = "".join(f"<a href='{child.name}'>{child.name}</a>" for child in file.iterdir()).encode()
        else:
            body = content_of(file) if file.is_file() else None
        with contextlib.suppress(OSError):
            (fault or Handler.serve)(self, body)

    def start(self):
        return int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])

    def send(self, status, body=b"", length=None, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.send_header("Content-Length", len(body) if length is None else length)
        self.end_headers()
        self.wfile.write(body)

    def begin(self, body, start=None):
        """Sends the headers of the right answer, and gives its body."""
        if "Range" not in self.headers:
            self.send(200, length=len(body), Accept_Ranges="bytes")
            return body
        start, last = self.start() if start is None else start, self.headers["Range"].partition("-")[2]
        part = body[start : int(last) + 1 if last else None]
        self.send(206, length=len(part), Content_Range=f"bytes {start}-{start + len(part) - 1}/{len(body)}")
        return part

    def serve(self, body):
        if body is None:
            self.send(404, b"not found")
        else:
            self.wfile.write(self.begin(body))


def status(code, **headers):
    return lambda handler, _: handler.send(code, b"no", **headers)


def instead(content):
    return lambda handler, _: handler.send(200, content)


def cut(count):
    def fault(handler, body):
        handler.wfile.write(handler.begin(body)[:count])
        handler.close_connection = True

    return fault


def stall(count):
    def fault(handler, body):
        cut(count)(handler, body)
        handler.server.closing.wait(30)

    return fault


def throttle(bytes_per_second):
    def fault(handler, body):
        part, step = handler.begin(body), max(bytes_per_second // 50, 1)
        for at in range(0, len(part), step):
            handler.wfile.write(part[at : at + step])
            time.sleep(step / bytes_per_second)

    return fault


def without_length(count):
    def fault(handler, body):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + (body[:count] + b"more")[:count])
        handler.close_connection = True

    return fault


def shift_range(by):
    return lambda handler, body: handler.wfile.write(handler.begin(body, handler.start() + by))


def ignore_range(handler, body):
    handler.send(200, body)


def flip_byte(handler, body):
    middle = len(body) // 2
    handler.serve(body[:middle] + bytes([body[middle] ^ 1]) + body[middle + 1 :])


def drop(handler, _):
    handler.close_connection = True


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.url, self.lists_folders = root, f"http://127.0.0.1:{self.server_port}", True
        self.requests, self.faults, self.lock, self.closing = [], {}, threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        pass

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def fail(self, part_of_path, *faults):
        """The next requests for such a path meet these faults, one each."""
        self.faults[part_of_path] = list(faults)

    def note(self, request):
        with self.lock:
            self.requests.append(request)
            return next(
                (faults.pop(0) for part, faults in self.faults.items() if part in request.path and faults), None
            )

    def asked(self, part_of_path):
        return [request for request in self.requests if part_of_path in request.path]

    def bytes_asked(self, part_of_path):
        ranges = [request.headers.get("Range", "bytes=0-") for request in self.asked(part_of_path)]
        bounds = [text.removeprefix("bytes=").split("-") for text in ranges]
        return sum(int(last or 10**9) + 1 - int(first) for first, last in bounds)


def free_port():
    """From below the range that outgoing connections use, so that none takes it before its server does."""
    while True:
        port = random.SystemRandom().randrange(15000, 32000)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


@contextlib.contextmanager
def running(command, port, **options):
    """A server process, once it listens on the port."""

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as process:
        try:
            wait_for(listens, 60)
            yield
        finally:
            process.kill()


@contextlib.contextmanager
def nginx(root, scratch, tls=False, extra=""):
    """Gives the address. With `tls` it speaks HTTP/2, and its certificate is scratch/cert.pem."""
    port = free_port()
    if tls:
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
        names = "-days 2 -subj /CN=cudaup-test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(f"{request} {names}".split(), cwd=scratch, check=True, capture_output=True)
    listen = "ssl http2; ssl_certificate cert.pem; ssl_certificate_key key.pem" if tls else ""
    folders = "".join(f"{kind}_temp_path .; " for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    (scratch / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{ worker_connections 2048; }} http {{ {folders}"
        "limit_conn_zone $binary_remote_addr zone=z:1m; "
        f'access_log access.log; sendfile on; server {{ listen 127.0.0.1:{port} {listen}; root "{root}"; {extra} }} }}'
    )
    with running(["/usr/sbin/nginx", "-p", scratch, "-e", "nginx.log", "-c", "nginx.conf"], port):
        yield f"http{'s' * tls}://127.0.0.1:{port}"
