"""Reads, edits and writes binary glTF files."""

import json
import math
import struct
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
LIGHTS = "KHR_lights_punctual"


@dataclass
class Glb:
    """A file's JSON chunk and its binary chunk."""

    document: Json
    binary: bytes

    @staticmethod
    def parse(file: bytes) -> "Glb":
        # The file's header takes 12 bytes, and each chunk's takes 8.
        (length,) = struct.unpack_from("<I", file, 12)
        return Glb(json.loads(file[20 : 20 + length]), file[28 + length :])

    def pack(self) -> bytes:
        text = json.dumps(self.document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def repeat_in_grid(self, side: int, step: float) -> None:
        """Replaces the scene with `side` by `side` copies of it, `step` apart and centred on the origin."""
        original, roots = self.document["nodes"], self.document["scenes"][0]["nodes"]
        nodes: list[Json] = []
        copies = []
        for i in range(side * side):
            first = len(nodes)
            for node in original:
                nodes.append(node | {"children": [first + child for child in node["children"]]} if "children" in node else node)
            copies.append(len(nodes))
            x, z = ((cell - side / 2 + 0.5) * step for cell in (i % side, i // side))
            nodes.append({"children": [first + root for root in roots], "translation": [x, 0, z]})
        self.document |= {"nodes": nodes, "scenes": [{"nodes": copies}]}

    def add_light(self, light: Json, transform: Json) -> None:
        """Adds a KHR_lights_punctual light, on a new root node with the properties in `transform`."""
        lights = self.document.setdefault("extensions", {}).setdefault(LIGHTS, {"lights": []})["lights"]
        if LIGHTS not in self.document.setdefault("extensionsUsed", []):
            self.document["extensionsUsed"].append(LIGHTS)
        self.document["scenes"][0]["nodes"].append(len(self.document["nodes"]))
        self.document["nodes"].append(
            {"name": f"light {len(lights)}", "extensions": {LIGHTS: {"light": len(lights)}}, **transform}
        )
        lights.append(light)


def rotation_towards(direction: list[float]) -> list[float]:
    """Returns the quaternion that turns -Z, along which a glTF light shines, to `direction`."""
    x, y, z = normalized(direction)
    return normalized([y, -x, 0, 1 - z]) if z < 1 else [0, 1, 0, 0]


def normalized(vector: list[float]) -> list[float]:
    length = math.hypot(*vector)
    return [part / length for part in vector]
