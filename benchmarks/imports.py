"""Import every scene of the given files, save and load it, ask `where`, and account for every object.

python benchmarks/imports.py HOUSE.json GRAPH.json ai2thor-object-metadata.json ...

The worlds that pyrobosim ships are always included. Exits with status 1 if a scene fails.
"""

import sys
import tempfile
import time
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import scenegraph_search as sgs
from scenegraph_search.cli.output import print_table
from scenegraph_search.importers import import_data, scenes
from scenegraph_search.progress import track
from scenegraph_search.scene import save
from scenegraph_search.scene.layout import Layout


def ids(data):
    """Every id of a room, object, wall or door, found without the importers."""
    if isinstance(data, dict):
        yield from (str(data[key]) for key in ("objectId", "id") if key in data)
        data = [value for key, value in data.items() if key != "proceduralParameters"]
    if isinstance(data, list):
        for value in data:
            yield from ids(value)


def account(data, name, path, output):
    started = time.perf_counter()
    imported = import_data(data, name, file=path)
    seconds = time.perf_counter() - started
    save(imported.home, output)
    home = sgs.load(output)
    answer = sgs.where(home, "mug")
    kept = {node.id for node in home.nodes.values()} - {None}
    if imported.format == "pyrobosim":  # most of its names are implicit
        given = sum(len(data.get(key) or ()) for key in ("rooms", "hallways", "locations", "objects"))
        reported, lost = 0, given - len(kept)
    else:
        wanted, noted = set(ids(data)), {id_ for note in imported.notes for id_ in note.ids}
        given, reported, lost = len(wanted), len((wanted - kept) & noted), len(wanted - kept - noted)
    sound = (
        dict(home.nodes) == dict(imported.home.nodes)
        and abs(sum(place.probability for place in answer.places) + answer.absent - 1) < 1e-6
        and np.isfinite(Layout(home).distances([home.start], list(home.nodes))).all()
    )
    return Counter(
        scenes=1, passed=int(sound and not lost), given=given, kept=len(kept), reported=reported, lost=lost, s=seconds
    )


def main(paths):
    worlds = sorted((Path(find_spec("pyrobosim").origin).parent / "data").glob("*world*.yaml"))
    columns, rows = ["scenes", "passed", "given", "kept", "reported", "lost"], []
    with tempfile.TemporaryDirectory() as folder:
        for path in [*map(Path, paths), *worlds]:
            found = scenes(path)
            total = Counter()
            for name, data in track(found.items(), path.name, show=len(found) > 1):
                total.update(account(data, name, path, Path(folder, "home.yaml")))
            rows.append([path.name, *(total[key] for key in columns), f"{1000 * total['s'] / len(found):.0f}"])
    print_table(["file", *(f">{column}" for column in columns), ">ms a scene"], rows)
    return int(any(row[1] != row[2] for row in rows))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
