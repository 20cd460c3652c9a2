"""Serves a site with gzip, and counts the bytes of code that it sends."""

import functools
import gzip
import http.server
import os
import threading
from pathlib import Path

ASSET_SUFFIXES = (".glb", ".gltf", ".bin", ".hdr", ".png", ".jpg", ".ktx2")


@functools.cache
def gzipped(path: str) -> bytes:
    return gzip.compress(Path(path).read_bytes(), 6)


class Server(http.server.ThreadingHTTPServer):
    """Serves a folder on a free local port, from a background thread."""

    def __init__(self, folder: Path) -> None:
        # Compressing ahead keeps that work out of the pages' times.
        for path in folder.absolute().rglob("*"):
            if path.is_file():
                gzipped(str(path))
        super().__init__(("127.0.0.1", 0), functools.partial(Handler, directory=folder.absolute()))
        self.url = f"http://127.0.0.1:{self.server_port}"
        # The gzipped bytes sent of everything but models and skies.
        self.code_bytes = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(http.server.SimpleHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        path = self.translate_path(self.path)
        path += "index.html" if os.path.isdir(path) else ""
        if not os.path.isfile(path):
            self.send_error(404)
            return
        body = gzipped(path)
        if not path.endswith(ASSET_SUFFIXES):
            self.server.code_bytes += len(body)
        self.send_response(200)
        self.send_header("Content-Type", "application/wasm" if path.endswith(".wasm") else self.guess_type(path))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
