#!/usr/bin/env python3
"""Scores each kind of smoothing by its mean LDR-FLIP error against 16 samples a pixel, frame by frame.

    pip install numpy pillow flip-evaluator==1.7
    cargo bench -p viewer --bench smoothing -- FOLDER
    smoothing.py FOLDER/with-occlusion
"""
import pathlib
import sys

import flip_evaluator
import numpy as np
from PIL import Image

WAYS = ["edge", "temporal", "temporal-0.67"]
ZOOM = 4


def read(path: pathlib.Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB"), np.float32) / 255


def shrunk(large: np.ndarray) -> np.ndarray:
    """The mean of each pixel's samples, in linear light."""
    linear = np.where(large <= 0.04045, large / 12.92, ((large + 0.055) / 1.055) ** 2.4)
    mean = linear.reshape(large.shape[0] // ZOOM, ZOOM, large.shape[1] // ZOOM, ZOOM, 3).mean((1, 3))
    return np.where(mean <= 0.0031308, mean * 12.92, 1.055 * mean ** (1 / 2.4) - 0.055).astype(np.float32)


def errors(reference: pathlib.Path) -> list[float]:
    truth = shrunk(read(reference))
    frames = [read(reference.with_name(reference.name.replace("reference", way))) for way in WAYS]
    return [float(flip_evaluator.evaluate(truth, frame, "LDR")[1]) for frame in frames]


def main() -> None:
    table = np.array([errors(path) for path in sorted(pathlib.Path(sys.argv[1]).glob("reference-*.png"))])
    shares = table / table[:, :1]
    print(f"{len(table)} frames\n\n| Smoothing | Mean error | Share of the edge filter's | In the worst frame |\n|---|---|---|---|")
    for way, error, share, worst in zip(WAYS, table.mean(0), shares.mean(0), shares.max(0)):
        print(f"| {way} | {error:.4f} | {share:.2f} | {worst:.2f} |")


if __name__ == "__main__":
    main()
