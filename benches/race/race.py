#!/usr/bin/env python3
"""Races pages in headless Chromium: bytes fetched, time to the first whole picture, and time a frame. It needs only Python.

    race.py FOLDER NAME=PAGE... [--chromium PATH] [--software] [--size 1920x1080] [--seconds 4] [--phone]
            [--warm-up 1] [--out DIR] [--shaders DIR] [--profiles DIR]

Each page gets a new browser, with empty caches. It prints a line of JSON a page.
"""

import argparse
import base64
import contextlib
import json
import tempfile
from pathlib import Path
from typing import Any

from browser import Browser, BrowserError
from server import Server

HERE = Path(__file__).resolve().parent
# Lighthouse's phone has a quarter of the CPU. The network is a fair 4G one.
PHONE_CPU_SLOWDOWN = 4
PHONE_NETWORK: dict[str, Any] = {"offline": False, "latency": 60, "downloadThroughput": 9e6 / 8, "uploadThroughput": 1e6 / 8}
START_TIMES = (
    "race.started.then(() => new Promise((done) => setTimeout(done, 200))).then(() =>"
    "({ ready_ms: race.readyMs, longest_task_ms: race.longestTaskMs, blocked_ms: race.blockedMs }))"
)
MESH_PROGRAMS = "[...race.programs].filter((p) => p.vertices).sort((a, b) => b.vertices - a.vertices)"


def prepare(browser: Browser, args: argparse.Namespace) -> None:
    """Opens a page with the size, the scripts and the throttling that the arguments ask for."""
    width, height = map(int, args.size.split("x"))
    browser.open_page()
    for domain in ["Page", "Runtime", "Network"]:
        browser.call(f"{domain}.enable")
    browser.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
    scripts = ["race.js", "shaders.js"] if args.shaders else ["race.js"]
    browser.call("Page.addScriptToEvaluateOnNewDocument", source="".join((HERE / name).read_text() for name in scripts))
    if args.phone:
        browser.call("Emulation.setCPUThrottlingRate", rate=PHONE_CPU_SLOWDOWN)
        browser.call("Network.emulateNetworkConditions", **PHONE_NETWORK)


def measure(browser: Browser, server: Server, name: str, page: str, args: argparse.Namespace) -> dict[str, Any]:
    server.code_bytes = 0
    if args.profiles:
        browser.call("Profiler.enable")
        browser.call("Profiler.setSamplingInterval", interval=250)
        browser.call("Profiler.start")
    browser.call("Page.navigate", url=f"{server.url}/{page}")
    start = browser.evaluate(START_TIMES, args.patience)
    result = {"code_kb": server.code_bytes / 1000, **start}
    if args.out:
        picture = browser.call("Page.captureScreenshot", args.patience, format="jpeg", quality=88)
        (args.out / f"{name}.jpg").write_bytes(base64.b64decode(picture["data"]))
    if args.shaders:
        for index, program in enumerate(browser.evaluate(MESH_PROGRAMS, args.patience)):
            for stage in ["vert", "frag"]:
                (args.shaders / f"{name}-{index}.{stage}").write_text(program[stage])
    elif args.seconds:
        if args.profiles:
            browser.call("Profiler.stop")
            browser.call("Profiler.start")
        patience = args.patience + args.seconds + args.warm_up
        result |= browser.evaluate(f"race.measure({args.seconds}, {args.warm_up})", patience)
    if args.profiles:
        (args.profiles / f"{name}.cpuprofile").write_text(json.dumps(browser.call("Profiler.stop")["profile"]))
    return {key: round(value, 2) if isinstance(value, float) else value for key, value in result.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pages", nargs="+", metavar="NAME=PAGE")
    parser.add_argument("--chromium", default="chromium")
    parser.add_argument("--software", action="store_true", help="use SwiftShader")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--seconds", type=float, default=4, help="how long frames are timed; 0 times only the start")
    parser.add_argument("--warm-up", type=float, default=1, help="how many seconds frames run before that")
    parser.add_argument("--patience", type=float, default=30, help="how many seconds to wait for a page")
    parser.add_argument("--phone", action="store_true", help="a quarter of the CPU, and 9 Mbit/s")
    parser.add_argument("--out", type=Path, help="a folder for a picture of each page")
    parser.add_argument("--shaders", type=Path, help="a folder for the WebGL2 programs that draw meshes")
    parser.add_argument("--profiles", type=Path, help="a folder for a CPU profile of each page's frames, or else of its start")
    args = parser.parse_args()
    for folder in filter(None, [args.out, args.shaders, args.profiles]):
        folder.mkdir(parents=True, exist_ok=True)
    server = Server(args.folder)
    for name, page in (entry.split("=", 1) for entry in args.pages):
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
            contextlib.closing(Browser(args.chromium, profile, is_software=args.software)) as browser,
        ):
            try:
                prepare(browser, args)
                result = measure(browser, server, name, page, args)
            except BrowserError as error:
                result = {"failure": str(error)}
        if browser.errors:
            result["errors"] = browser.errors[:2]
        print(json.dumps({"name": name, **result}), flush=True)


if __name__ == "__main__":
    main()
