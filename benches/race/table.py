"""Prints one measure of a race, with our backends beside the best peer."""

import math
from typing import Any

OURS = ["ours-webgpu", "ours-webgl2"]
PEERS = ["three", "playcanvas-webgl2", "playcanvas-webgpu", "babylon", "lite"]


def print_table(measure: str, scenes: list[str], engines: list[str], results: dict[str, dict[str, Any]]) -> float:
    """Returns the lower of our backends' mean ratios, or NaN if none can be compared. `results` is keyed by SCENE.ENGINE."""
    peers = [engine for engine in PEERS if engine in engines]
    ratios: dict[str, list[float]] = {engine: [] for engine in OURS if engine in engines and peers}
    print(f"| {measure} |", " | ".join(engines), "| Best peer over ours |")
    for scene in scenes:
        row = {engine: results[f"{scene}.{engine}"].get(measure, math.inf) for engine in engines}
        for engine, found in ratios.items():
            found.append(min(row[peer] for peer in peers) / max(row[engine], 1e-9))
        print(
            f"| {scene} |",
            " | ".join(map(str, row.values())),
            "|",
            ", ".join(f"{found[-1]:.2f}" for found in ratios.values()),
            "|",
        )
    means = {engine: math.pow(math.prod(found), 1 / len(found)) for engine, found in ratios.items()}
    if means:
        summaries = (f"{engine} {mean:.2f}, at worst {min(ratios[engine]):.2f}" for engine, mean in means.items())
        print(f"{measure}, the best peer over ours:", "; ".join(summaries))
    return min(means.values(), default=math.nan)
