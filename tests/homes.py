"""Random homes and evidence, for property tests."""

import numpy as np
from hypothesis import strategies as st

import scenegraph_search as sgs
from scenegraph_search.scene.doors import usual_relation

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
ROOMS = ["kitchen", "study", "bedroom"]
PIECES = ["table", "drawer", "shelf", "desk", "cabinet", "sofa"]
ITEMS = ["box", "basket", "spoon", "keyboard", "book", "zork"]
CUTLERY = ["fork", "knife", "teaspoon", "tablespoon", "chopsticks"]
TARGETS = [*CUTLERY, "laptop", "laptop charger", "mouse", "key", "spoon", "book"]


def pick(rng, options, count):
    return rng.choice(list(options), min(count, len(options)), replace=False).tolist()


def pieces_of(home):
    return [path for path in home.nodes if path.count("/") == 1]


def random_home(rng, uncertain=0):
    """Three rooms of furniture, with items that may hold each other, of which some may stand elsewhere."""
    home = sgs.from_dict({"rooms": ROOMS})
    for room in ROOMS:
        for name in pick(rng, PIECES, rng.integers(1, 4)):
            home.add(name, room, closed=name in ("drawer", "cabinet"))
    for name in pick(rng, ITEMS, 4):
        (holder,) = pick(rng, [path for path in home.nodes if "/" in path], 1)
        home.add(name, holder, usual_relation(home.nodes[holder]), closed=name == "box")
    for path in pick(rng, [path for path in home.nodes if path.count("/") > 1], uncertain):
        others = [piece for piece in pieces_of(home) if not path.startswith(f"{piece}/")]
        home.update(path, elsewhere={place: rng.uniform(0.1, 0.45) for place in pick(rng, others, rng.integers(1, 3))})
    return home


def random_hints(rng, home):
    hints = [f"in {ROOMS[0]}", f"in {ROOMS[1]}, 60%", f"not in {ROOMS[2]}", f"near {pieces_of(home)[0]}"]
    return pick(rng, hints, rng.integers(len(hints)))


def chances(answer):
    """An answer as one mapping, which does not depend on the order of a home's nodes."""
    places = {place[:2]: place.probability for place in answer.places if place.probability > 1e-15}
    return places | answer.rooms | {"absent": answer.absent}


def assert_same(one, other, tolerance=1e-7):
    one, other = chances(one), chances(other)
    for key in one.keys() | other.keys():
        assert abs(one.get(key, 0) - other.get(key, 0)) <= tolerance, key


def look(search, place, **report):
    """Report a new look, of the robot's own choosing."""
    search.report(sgs.Action("look", place, step=search.steps), **report)
