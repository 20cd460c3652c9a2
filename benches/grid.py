#!/usr/bin/env python3
"""Writes a .glb file that shows another's first scene many times, side by side. The copies share their meshes.

    grid.py MODEL.glb GRID.glb SIDE SPACING
"""
import json
import pathlib
import struct
import sys
from typing import Any


def grid(gltf: dict[str, Any], side: int, spacing: float) -> dict[str, Any]:
    """Skins and clips are left out."""
    originals, nodes, roots = gltf["nodes"], [], []
    for index in range(side * side):
        first = len(nodes)
        for node in originals:
            copy = {key: value for key, value in node.items() if key not in ("skin", "children")}
            nodes.append(copy | ({"children": [first + child for child in node["children"]]} if "children" in node else {}))
        x, z = ((cell - (side - 1) / 2) * spacing for cell in divmod(index, side))
        roots.append(len(nodes))
        nodes.append({"translation": [x, 0, z], "children": [first + root for root in gltf["scenes"][0]["nodes"]]})
    kept = {key: value for key, value in gltf.items() if key not in ("skins", "animations")}
    return kept | {"nodes": nodes, "scenes": [{"nodes": roots}], "scene": 0}


def main() -> None:
    model, out, side, spacing = sys.argv[1:]
    data = pathlib.Path(model).read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    text = json.dumps(grid(json.loads(data[20:end]), int(side), float(spacing))).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + data[end:]
    pathlib.Path(out).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


if __name__ == "__main__":
    main()
