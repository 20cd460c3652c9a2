#!/usr/bin/env python3
"""Races every engine on real models, and prints ours beside the best peer. docs/performance.md has the method.

    standings.py SITE [--scenes FILE] [--data DIR] [--only A,B] [--engines A,B] [--query MORE] [--measure A,B] [-- RACE_FLAGS]

With --data it first writes the scenes into SITE. Later runs need only SITE. RACE_FLAGS go to race.py.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from scenes import saved_queries, write_scenes
from table import print_table

HERE = Path(__file__).resolve().parent
ENGINES = {
    "ours-webgpu": "ours/?",
    "ours-webgl2": "ours/?WGPU_BACKEND=gl&",
    "ours-high": "ours/?preset=high&",
    "three": "three.html?",
    "playcanvas-webgl2": "playcanvas.html?",
    "playcanvas-webgpu": "playcanvas.html?backend=webgpu&",
    "babylon": "babylon.html?",
    "lite": "lite.html?",
    "unshaded": "three.html?shading=none&",
}


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site", type=Path)
    parser.add_argument("--scenes", type=Path, default=HERE / "scenes.json")
    parser.add_argument("--data", type=Path, help="the folder of the scenes' models and skies; required until the site has them")
    parser.add_argument("--write-only", action="store_true", help="write the scenes into the site, and race nothing")
    parser.add_argument("--only", help="the scenes to race")
    parser.add_argument("--engines", default=",".join(ENGINES))
    parser.add_argument("--query", default="", help="comes first, and so wins: aa=msaa, or motion=orbit with --seconds 10")
    parser.add_argument("--measure", default="script_ms,frame_ms", help="fields of race.py's JSON; the last is judged")
    parser.add_argument("--at-least", type=float, help="fails if the geometric mean of either of our ratios is lower")
    return parser


def race(site: Path, pages: list[str], flags: list[str]) -> dict[str, dict[str, Any]]:
    """Runs race.py, prints each page's failure or errors, and returns each page's result by its name."""
    output = subprocess.check_output([sys.executable, HERE / "race.py", site, *pages, *flags], text=True)
    results = {result["name"]: result for result in map(json.loads, output.splitlines())}
    for result in results.values():
        if "failure" in result or "errors" in result:
            print(json.dumps(result)[:400])
    return results


def main() -> int:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = make_parser()
    args, race_flags = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    scenes = {scene["name"]: scene for scene in json.loads(args.scenes.read_text())}
    chosen, engines = args.only.split(",") if args.only else list(scenes), args.engines.split(",")
    for kind, asked, known in [("scene", chosen, list(scenes)), ("engine", engines, list(ENGINES))]:
        if unknown := [name for name in asked if name not in known]:
            parser.error(f"there is no {kind} {unknown[0]!r}; choose from {', '.join(known)}")
    names = [name for name in scenes if name in chosen]

    if args.data:
        try:
            write_scenes([scenes[name] for name in names], args.data, args.site)
        except OSError as error:
            parser.error(str(error))
    queries = saved_queries(args.site)
    if missing := [name for name in names if name not in queries]:
        parser.error(f"{args.site} lacks the scenes {', '.join(missing)}; give --data to write them")
    if args.write_only:
        return 0

    results: dict[str, dict[str, Any]] = {}
    for name in names:
        pages = [f"{name}.{engine}={ENGINES[engine]}{args.query}&{queries[name]}" for engine in engines]
        warm_up = ["--warm-up", str(scenes[name]["warm_up"])] if "warm_up" in scenes[name] else []
        results |= race(args.site, pages, [*warm_up, *race_flags])
    means = [print_table(measure, names, engines, results) for measure in args.measure.split(",")]
    return 0 if args.at_least is None or means[-1] >= args.at_least else 1


if __name__ == "__main__":
    sys.exit(main())
