"""Generated homes of any size, for timing."""

import numpy as np

import scenegraph_search as sgs
from scenegraph_search.knowledge import vocabulary

ROOM = 5.0  # metres a side


def wide_home(nodes, seed=0, pieces=8, items=2):
    """A grid of furnished rooms with doors between neighbours, with about `nodes` nodes."""
    rng, known = np.random.default_rng(seed), vocabulary()
    count = max(1, round(nodes / (1 + pieces * (1 + items))))
    side, rooms = int(np.ceil(np.sqrt(count))), {}
    names = [f"{rng.choice(list(known.rooms)[:12])}_{k}" for k in range(count)]
    for k, name in enumerate(names):
        corner = ROOM * np.array([k % side, k // side])
        usual = [f for f in known.rooms[name.rsplit("_")[0]].furniture if known.kind(f).inside + known.kind(f).top > 1]
        furniture = {}
        for j, kind in enumerate(map(known.kind, rng.choice(usual, pieces).tolist())):
            furniture[f"{kind.name}_{j}"] = {
                "position": (corner + rng.uniform(0.4, ROOM - 0.4, 2)).round(2).tolist(),
                "closed": kind.door > 0,
                "in" if kind.inside > kind.top else "on": [known.objects[i] for i in rng.integers(1500, size=items)],
            }
        rooms[name] = {
            "outline": (corner + ROOM * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])).tolist(),
            "doors": [names[k - 1]] * bool(k % side) + ([names[k - side]] if k >= side else []),
            "in": furniture,
        }
    return sgs.from_dict({"name": f"wide {nodes}", "rooms": rooms})


def deep_home(nodes, depth=50):
    """Chains of boxes in boxes."""
    chain = {}
    for _ in range(depth - 1):
        chain = {"in": {"box": {"closed": True, **chain}}}
    return sgs.from_dict({"rooms": {f"storage_{k}": chain for k in range(max(1, nodes // depth))}})
