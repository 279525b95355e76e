"""Office desks drawn from Tables 1 to 3 of Kunze, Burbridge and Hawes. A desk's front edge is y = 0."""

from typing import NamedTuple

import numpy as np
import shapely

from ..metric import calculus
from ..metric.grid import footprint

WIDTH, DEPTH = 2.0, 1.2
VIEWER = (WIDTH / 2, -2.0)
TRIES = 50

# Table 1, and a width, depth and height in metres, which the paper does not give.
OBJECTS = {
    "monitor": (0.95, 0.55, 0.20, 0.45),
    "keyboard": (0.87, 0.45, 0.15, 0.03),
    "desktop pc": (0.38, 0.20, 0.42, 0.42),
    "laptop": (0.17, 0.34, 0.24, 0.22),
    "mouse": (0.82, 0.06, 0.11, 0.04),
    "cup": (0.63, 0.09, 0.09, 0.10),
    "book": (0.59, 0.17, 0.24, 0.03),
    "telephone": (0.68, 0.20, 0.20, 0.08),
    "lamp": (0.14, 0.16, 0.16, 0.45),
    "bottle": (0.44, 0.08, 0.08, 0.25),
    "calculator": (0.12, 0.08, 0.15, 0.02),
    "glass": (0.08, 0.07, 0.07, 0.12),
    "headphone": (0.10, 0.17, 0.18, 0.07),
    "hole punch": (0.04, 0.12, 0.10, 0.06),
    "keys": (0.10, 0.06, 0.06, 0.02),
    "mobile phone": (0.17, 0.07, 0.14, 0.01),
    "pen": (0.63, 0.02, 0.14, 0.01),
    "stapler": (0.23, 0.04, 0.15, 0.06),
}
# Table 2: north, centre and south, each from west to east.
TABLE_2 = {
    "monitor": (0.22, 0.51, 0.09, 0.09, 0.07, 0.02, 0.00, 0.00, 0.00),
    "keyboard": (0.02, 0.10, 0.00, 0.22, 0.35, 0.12, 0.05, 0.12, 0.02),
}
# Table 3: left, right, front, behind, close and distant, of the monitor.
TABLE_3 = {
    "book": (0.58, 0.34, 0.71, 0.08, 0.30, 0.65),
    "cup": (0.25, 0.61, 0.74, 0.02, 0.44, 0.53),
    "desktop pc": (0.11, 0.22, 0.11, 0.22, 0.94, 0.05),
    "keyboard": (0.06, 0.12, 0.91, 0.00, 0.82, 0.10),
    "mouse": (0.04, 0.76, 0.95, 0.02, 0.44, 0.51),
}


class Item(NamedTuple):
    type: str
    x: float
    y: float

    @property
    def outline(self) -> shapely.Polygon:
        return footprint(self.x, self.y, *OBJECTS[self.type][1:3])

    @property
    def height(self) -> float:
        return OBJECTS[self.type][3]


def generate_desk(rng: np.random.Generator) -> list[Item]:
    """At most one object of each type, the principal landmark first, all on the desk and none in collision."""
    types: list[str] = []
    while not TABLE_2.keys() & types:
        types = [name for name, (presence, *_) in OBJECTS.items() if rng.random() < presence]
    while True:  # an object that finds no room starts the layout again
        items: list[Item] = []
        for name in types:
            tries = (Item(name, *_draw_position(name, items, rng)) for _ in range(TRIES))
            if not (item := next((item for item in tries if _fits(item, items)), None)):
                break
            items.append(item)
        else:
            return items


def _draw_position(name: str, items: list[Item], rng: np.random.Generator) -> list[float]:
    if not items:
        row, column = divmod(rng.choice(9, p=np.divide(TABLE_2[name], sum(TABLE_2[name]))), 3)
        return [(column + rng.random()) * WIDTH / 3, (2 - row + rng.random()) * DEPTH / 3]
    if name not in TABLE_3:
        return [rng.uniform(0, WIDTH), rng.uniform(0, DEPTH)]
    left, right, front, behind, close, distant = TABLE_3[name]
    while True:
        across, along = rng.random(2)
        words = ["front"] * int(along < front) + ["behind"] * int(along > 1 - behind)
        if words := words + ["left"] * int(across < left) + ["right"] * int(across > 1 - right):
            words.append("close" if rng.random() * (close + distant) < close else "distant")
            return list(calculus.locate(" ".join(words), rng, items[0][1:], VIEWER).tolist())


def _fits(item: Item, others: list[Item]) -> bool:
    _, width, depth, _ = OBJECTS[item.type]
    return (width / 2 <= item.x <= WIDTH - width / 2 and depth / 2 <= item.y <= DEPTH - depth / 2) and not any(
        2 * abs(item.x - x) < width + OBJECTS[name][1] and 2 * abs(item.y - y) < depth + OBJECTS[name][2]
        for name, x, y in others
    )
