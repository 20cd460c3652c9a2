"""Writes the scenes of scenes.json into a site: each one's model, its sky, and the query that shows it."""

import json
import shutil
from pathlib import Path

from glb import Glb, Json, rotation_towards

QUERIES_FILE = "queries.json"
LIGHT_INTENSITY = 3


def saved_queries(site: Path) -> dict[str, str]:
    """Returns the query of each scene that the site holds, by the scene's name."""
    path = site / QUERIES_FILE
    return json.loads(path.read_text()) if path.exists() else {}


def write_scenes(scenes: list[Json], data: Path, site: Path) -> None:
    site.mkdir(parents=True, exist_ok=True)
    queries = saved_queries(site) | {scene["name"]: write_scene(scene, data, site) for scene in scenes}
    (site / QUERIES_FILE).write_text(json.dumps(queries, indent=2) + "\n")


def write_scene(scene: Json, data: Path, site: Path) -> str:
    """Puts a scene's files in the site, and returns its query."""
    model = Glb.parse((data / scene["model"]).read_bytes())
    if "grid" in scene:
        model.repeat_in_grid(**scene["grid"])
    if "sun" in scene:
        sun = {"type": "directional", "intensity": LIGHT_INTENSITY, "color": [1, 1, 1]}
        model.add_light(sun, {"rotation": rotation_towards(scene["sun"])})
    if "lamps" in scene:
        add_lamps(model, scene["lamps"])
    model_name, sky_name = f"{scene['name']}.glb", Path(scene["env"]).name
    (site / model_name).write_bytes(model.pack())
    shutil.copyfile(data / scene["env"], site / sky_name)

    points = "&".join(f"{key}={','.join(map(str, scene[key]))}" for key in ["eye", "target"])
    # Peers keep their shadow maps from frame to frame where nothing moves.
    shadows = scene.get("shadows", "on" if "animations" in model.document else "kept")
    return f"model={model_name}&env={sky_name}&{points}&fov={scene['fov']}&shadows={shadows}&motion=still"


def add_lamps(model: Glb, lamps: Json) -> None:
    """Adds a level, square grid of point lights in warm colours."""
    (x, y, z), side, step = lamps["from"], lamps["side"], lamps["step"]
    for i in range(side * side):
        color = [1, 0.6 + i % 3 * 0.2, 0.4 + i % 4 * 0.2]
        lamp = {"type": "point", "intensity": LIGHT_INTENSITY, "color": color, "range": lamps["range"]}
        model.add_light(lamp, {"translation": [x + i % side * step, y, z + i // side * step]})
