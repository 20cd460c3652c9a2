"""Drives headless Chromium over its DevTools pipe."""

import fcntl
import json
import os
import select
import subprocess
import time
from typing import Any

QUIET = [
    "--headless",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
WEBGPU = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--ignore-gpu-blocklist", "--disable-gpu-watchdog"]
REAL_GPU = ["--enable-gpu", "--use-angle=vulkan", "--use-vulkan=native", "--disable-vulkan-surface"]
SOFTWARE = ["--use-angle=swiftshader", "--use-vulkan=swiftshader"]
NO_SHADER_CACHES = {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}


class BrowserError(Exception):
    """A DevTools call failed, or was not answered in time."""


class Browser:
    """A new Chromium with empty caches. `errors` collects its page's exceptions and console errors."""

    def __init__(self, chromium: str, profile: str, *, is_software: bool) -> None:
        (commands, self.writer), (self.reader, replies) = os.pipe(), os.pipe()

        def lend_pipes() -> None:
            # Chromium reads descriptor 3 and writes 4. Copying both pipes first keeps one from overwriting the other.
            for place, pipe in enumerate([fcntl.fcntl(pipe, fcntl.F_DUPFD, 10) for pipe in (commands, replies)], 3):
                os.dup2(pipe, place)

        flags = [
            *QUIET,
            *WEBGPU,
            *(SOFTWARE if is_software else REAL_GPU),
            "--remote-debugging-pipe",
            f"--user-data-dir={profile}",
        ]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        self.process = subprocess.Popen(
            [chromium, *flags, "about:blank"],
            preexec_fn=lend_pipes,
            close_fds=False,
            stderr=subprocess.DEVNULL,
            env=os.environ | NO_SHADER_CACHES,
        )
        self.pipes = [commands, self.writer, self.reader, replies]
        self.unread = b""
        self.calls = 0
        self.session: dict[str, Any] = {}
        self.errors: list[str] = []

    def open_page(self) -> None:
        """Opens a blank page, to which later calls go."""
        page = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=page, flatten=True)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in self.pipes:
            os.close(pipe)

    def call(self, method: str, timeout: float = 20, **params: object) -> dict[str, Any]:
        self.calls += 1
        os.write(self.writer, json.dumps({"id": self.calls, "method": method, "params": params, **self.session}).encode() + b"\0")
        deadline = time.time() + timeout
        while True:
            while b"\0" not in self.unread:
                if not select.select([self.reader], [], [], max(deadline - time.time(), 0))[0]:
                    raise BrowserError(f"no answer to {method}")
                self.unread += os.read(self.reader, 1 << 22)
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            if message.get("id") == self.calls:
                if "error" in message or "exceptionDetails" in message["result"]:
                    raise BrowserError(json.dumps(message)[:400])
                return dict(message["result"])
            if message.get("method") == "Runtime.exceptionThrown" or message.get("params", {}).get("type") == "error":
                self.errors.append(json.dumps(message["params"].get("args") or message["params"])[:300])

    def evaluate(self, expression: str, timeout: float) -> Any:
        """Returns the value of a JavaScript expression, or of the promise that it makes."""
        reply = self.call("Runtime.evaluate", timeout, expression=expression, awaitPromise=True, returnByValue=True)
        return reply["result"].get("value")
