"""Count where things are in the data of the `procthor` package, and write knowledge/SOURCE/places.csv.

    pip download --no-deps -d packages procthor==0.0.1.dev2
    python scripts/build_knowledge.py packages

The package is read as an archive; none of its code runs.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

from scenegraph_search.knowledge import understand, vocabulary
from scenegraph_search.lexicon.words import room_type
from scenegraph_search.tables import to_csv

KNOWLEDGE = Path(__file__).parents[1] / "knowledge"
COLUMNS = "object", "relation", "room", "furniture", "count", "pieces"
MISLEADING = {"GarbageBag"}  # a full sack on the floor, where people mean the roll of new ones


class Counts:
    """Sightings by vocabulary type. Names that the vocabulary lacks are counted, and left out."""

    def __init__(self):
        self.rows, self.pieces, self.unknown = Counter(), Counter(), Counter()

    def type_of(self, name, furniture=False):
        meaning = understand(name, furniture)
        self.unknown[name] += meaning.how == "unknown"
        return None if meaning.how == "unknown" or name in MISLEADING else meaning.type

    def in_room(self, thing, room, count=1):
        if (thing := self.type_of(thing)) and room and count:
            self.rows[thing, "in", room, ""] += count

    def at(self, thing, furniture, relation=None, room="", count=1):
        thing, kind = self.type_of(thing), vocabulary().kind(self.type_of(furniture, True))
        if thing and kind and (kind.inside or kind.top):
            usual = "in" if kind.inside > kind.top else "on"
            possible = relation and (kind.inside if relation == "in" else kind.top)
            self.rows[thing, relation if possible else usual, room, kind.name] += count

    def save(self, source):
        rows = [(*key, count, self.pieces.get(key[2:], "")) for key, count in sorted(self.rows.items())]
        (KNOWLEDGE / source).mkdir(exist_ok=True)
        (KNOWLEDGE / source / "places.csv").write_text(to_csv(COLUMNS, (dict(zip(COLUMNS, row)) for row in rows)))
        print(f"{source}: {len(rows)} rows on {len({r[0] for r in rows})} types; {len(+self.unknown)} names unknown")


def thor_relation(holder):
    """THOR does not tell in from on. Its dressers and desks mean the top, as drawers are objects of their own."""
    return "in" if holder in ("Cabinet", "Drawer", "Fridge", "GarbageCan", "Box", "Bowl", "Pot", "Cup") else "on"


def ai2thor(wheel):
    """The 120 one-room scenes: how many pieces of each furniture there are, and how many hold each object."""
    counts = Counts()
    for group, scenes in json.loads(wheel.read("procthor/databases/ai2thor-object-metadata.json")).items():
        for scene in scenes if (room := room_type(group)) else ():
            types = {o["objectId"]: o["objectType"] for o in scene if not o["objectType"].endswith("Basin")}
            counts.pieces.update((room, counts.type_of(name, True)) for name in types.values())
            # A basin's id extends that of its sink or bathtub.
            held = {
                (o["objectType"], "|".join(parent.split("|")[:4]), parent.endswith("Basin"))
                for o in scene
                for parent in (o["parentReceptacles"] or [])[-1:]
                if parent != o["objectId"] and o["objectType"] in types.values()
            }
            for thing, parent, basin in sorted(held):
                if holder := types.get(parent):
                    counts.at(thing, holder, "in" if basin else thor_relation(holder), room)
                    counts.in_room(thing, room)
    counts.save("ai2thor")


def procthor(wheel):
    """The generator's tables: how often each receptacle holds each object, and a weight for each room."""
    counts = Counts()
    for holder, held in json.loads(wheel.read("procthor/databases/receptacles.json")).items():
        first = next(iter(held.values()))
        counts.pieces["", counts.type_of(holder, True)] += round(first["count"] / first["p"])
        for thing, seen in held.items():
            counts.at(thing, holder, thor_relation(holder), count=seen["count"])
    annotations = json.loads(wheel.read("procthor/databases/placement-annotations.json"))
    for room in "Kitchens", "LivingRooms", "Bedrooms", "Bathrooms":
        for thing, weight in annotations[f"in{room}"].items():
            counts.in_room(thing, room_type(room), weight)
    counts.save("procthor")


if __name__ == "__main__":
    with ZipFile(next(Path(sys.argv[1]).glob("procthor-*.whl"))) as wheel:
        ai2thor(wheel)
        procthor(wheel)
