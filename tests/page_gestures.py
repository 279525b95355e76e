"""Someone who draws at random. Each gesture says what it must have done."""

import math
import random

import numpy as np
import pytest
import shapely
from page_browser import IS_FIREFOX, press, settled
from page_oracle import Oracle, floors_of
from shapely import affinity

import scenegraph_search as sgs

DRAWN = """() => {
    const points = (shape) => shape.getAttribute("points").split(" ").map((point) => point.split(",").map(Number));
    const all = (query, key) => Object.fromEntries([...document.querySelectorAll(query)].map(
        (shape) => [shape.dataset[key], points(shape)]));
    const { x, y, width, height } = document.getElementById("canvas").getBoundingClientRect();
    const handles = [...document.querySelectorAll(".handle")].map(
        (dot) => [dot.classList[1], dot.cx.baseVal.value, dot.cy.baseVal.value]);
    return {
        rooms: all("#canvas [data-room]", "room"), pieces: all("#canvas [data-place]", "place"), handles,
        corner: [x, y], size: [width, height], text: document.getElementById("yaml").value,
        refusal: document.querySelector("#help.warning")?.textContent,
    };
}"""
SNAP = 9  # pixels by which a drag may be drawn to a wall


class Hand:
    """A mouse or, on a phone, a finger. Playwright has no touch in Firefox, so there it is always a mouse."""

    def __init__(self, page, phone):
        self.page = page
        self.screen = page.context.new_cdp_session(page) if phone and not IS_FIREFOX else None

    def stroke(self, *points):
        first, *rest = [(float(x), float(y)) for x, y in points]
        if self.screen:
            for kind, at in ("touchStart", [first]), *(("touchMove", [point]) for point in rest), ("touchEnd", []):
                fingers = [{"x": x, "y": y} for x, y in at]
                self.screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        else:
            self.page.mouse.move(*first)
            self.page.mouse.down()
            for point in rest:
                self.page.mouse.move(*point)
            self.page.mouse.up()


class Drawer:
    GESTURES = ("move", "size", "turn", "wall", "corner", "door", "split", "merge", "draw", "rename", "add", "remove")

    def __init__(self, page, seed, phone=False):
        self.page = page
        self.hand = Hand(page, phone)
        self.random = random.Random(seed)
        self.oracle = Oracle()
        self.names = (f"x{letter}{other}" for letter in "xzq" for other in "abcdefghijklmnopqrstuvwxyz")
        self.look()

    def perform(self, gesture):
        """Make a gesture, and check all that must hold after any. Returns whether it changed the home."""
        before = self.text
        press(self.page, "Fit")
        self.page.locator("#canvas").press("Escape")
        self.look()
        getattr(self, gesture)()
        self.look()
        self.oracle.check(after := self.text)
        if after != before:
            for button, text in ("Undo", before), ("Redo", after):
                press(self.page, button)
                self.look()
                assert self.text == text
        return after != before

    def look(self):
        """Read the text and the drawing, which one scale and one shift must turn into each other."""
        settled(self.page)
        self.page.locator("#canvas").evaluate("canvas => canvas.scrollIntoView({ block: 'nearest' })")
        self.drawn = self.page.evaluate(DRAWN)
        self.text = self.drawn["text"]
        self.home = sgs.loads(self.text)
        self.floors = floors_of(self.home)
        assert self.drawn["rooms"].keys() == self.floors.keys()
        metres = shapely.total_bounds(list(self.floors.values()))
        pixels = shapely.total_bounds([shapely.Polygon(corners) for corners in self.drawn["rooms"].values()])
        self.scale = (pixels[2] - pixels[0]) / (metres[2] - metres[0])
        self.origin = np.array([pixels[0] - self.scale * metres[0], pixels[3] + self.scale * metres[1]])
        for room, corners in self.drawn["rooms"].items():
            assert self.shape(corners).hausdorff_distance(self.floors[room]) < 0.01, room
        self.pieces = {path: self.box(path) for room in self.home.rooms for path in self.home.children(room)}
        assert self.drawn["pieces"].keys() == self.pieces.keys()
        for path, box in self.pieces.items():
            shape = self.shape(self.drawn["pieces"][path])
            assert box.buffer(0.01).contains(shape), path
            if self.floors[self.home.nodes[path].parent].buffer(0.001).contains(box):  # else it stops at the wall
                assert shape.hausdorff_distance(box) < 0.01, path

    def shape(self, pixels):
        return shapely.Polygon(self.metres(pixels))

    def metres(self, pixels):
        return (pixels - self.origin) / self.scale * [1, -1]

    def box(self, path):
        node = self.home.nodes[path]
        box = shapely.box(-node.size[0] / 2, -node.size[1] / 2, node.size[0] / 2, node.size[1] / 2)
        return affinity.translate(affinity.rotate(box, node.yaw or 0, use_radians=True), *node.position[:2])

    def stroke(self, *points):
        self.hand.stroke(*(np.multiply(at, [1, -1]) * self.scale + self.origin + self.drawn["corner"] for at in points))

    def use(self, *points):
        """A tap or a drag. Returns whether the server took it."""
        self.stroke(*points)
        self.look()
        return not self.drawn["refusal"]

    def tool(self, name):
        press(self.page, name)
        self.look()

    def spot_in(self, area):
        left, bottom, right, top = area.bounds
        while not area.contains(
            spot := shapely.Point(self.random.uniform(left, right), self.random.uniform(bottom, top))
        ):
            pass
        return np.array(spot.coords[0])

    def offset(self):
        return np.array([self.random.choice([-1, 1]) * self.random.uniform(0.5, 1.2) for _ in "xy"])

    def choose_room(self):
        """Through the list, since furniture may cover all that a finger can reach of it."""
        room = self.random.choice(self.home.rooms)
        self.page.locator("#inspector .choices button").nth(self.home.rooms.index(room)).click()
        self.look()
        return room

    def choose_piece(self):
        """Tap the middle of a piece that no other covers, if there is one in view."""
        flat = shapely.union_all(list(self.floors.values()))
        clear = [
            path
            for path, box in self.pieces.items()
            if flat.contains(box.centroid)
            and all(other.distance(box.centroid) > 0.05 for other in self.pieces.values() if other is not box)
            and self.shape(self.drawn["pieces"][path]).contains(box.centroid)
        ]
        if not clear:
            return None
        path = self.random.choice(clear)
        self.use(self.home.nodes[path].position[:2])
        assert self.page.get_by_label("Name", exact=True).input_value() == self.home.nodes[path].name
        return path

    def handle(self, kind):
        """One that is in view, and that no other covers."""
        dots = [(each, np.array(at)) for each, *at in self.drawn["handles"]]
        spots = [
            self.metres(at)
            for each, at in dots
            if each == kind
            and all(at > 2) and all(at < np.subtract(self.drawn["size"], 2))
            and all(other is at or math.dist(at, other) > 3 for _, other in dots)
        ]  # fmt: skip
        return self.random.choice(spots) if spots else None

    def move(self):
        if path := self.choose_piece():
            old = self.home.nodes[path]
            before = set(self.pieces)
            end = self.spot_in(shapely.union_all(list(self.floors.values())))
            assert self.use(old.position[:2], end)
            new = self.home.nodes[next(iter(self.pieces.keys() - before), path)]
            assert new.size == old.size and math.dist(new.position, end) < math.hypot(*old.size[:2]) + 0.3

    def size(self):
        if (path := self.choose_piece()) and (start := self.handle("size")) is not None:
            old = self.home.nodes[path]
            anchor = max(self.pieces[path].exterior.coords, key=lambda corner: math.dist(corner, start))
            others = self.pieces.keys() - {path}
            assert self.use(start, start + self.offset() / 2)
            [path] = self.pieces.keys() - others
            assert self.home.nodes[path].yaw == old.yaw
            assert min(math.dist(anchor, corner) for corner in self.pieces[path].exterior.coords) < 0.01

    def turn(self):
        if (path := self.choose_piece()) and (start := self.handle("turn")) is not None:
            old = self.home.nodes[path]
            yaw = (old.yaw or 0) + self.random.uniform(1, 5)
            assert self.use(start, np.add(old.position, [math.sin(yaw), -math.cos(yaw)]))
            new = self.home.nodes[path]
            assert new.position == old.position and abs(math.remainder((new.yaw or 0) - yaw, math.tau)) < 0.2

    def wall(self, kind="wall"):
        room = self.choose_room()
        if (start := self.handle(kind)) is not None:
            doors = {room: set(doors) for room, doors in self.home.doors.items()}
            end = start + self.offset()
            if self.use(start, end):
                reach = SNAP / self.scale * math.sqrt(2) + (math.dist(start, end) if kind == "wall" else 0)
                assert self.floors[room].exterior.distance(shapely.Point(end)) < reach
            assert {room: set(doors) for room, doors in self.home.doors.items()} == doors

    def corner(self):
        self.wall("corner")

    def door(self):
        self.choose_room()
        if (start := self.handle("door")) is not None:
            floors = self.floors
            assert self.use(start, start + self.offset()) and self.floors == floors

    def split(self):
        room = self.random.choice(self.home.rooms)
        middle = self.spot_in(self.floors[room])
        half = self.random.choice([[0.3, 0], [0, 0.3]])
        floors = self.floors
        self.tool("Split")
        if self.use(middle - half, middle + half) and self.floors != floors:
            [new] = self.floors.keys() - floors.keys()
            assert self.home.doors[new]
            assert _area(self.floors) == pytest.approx(_area(floors), abs=0.1)

    def merge(self):
        if len(self.floors) > 1:
            self.choose_room()  # what was selected must not matter
            keeper, other = self.random.sample(self.home.rooms, 2)
            rooms = set(self.floors)
            things = len(self.home.nodes) - len(rooms)
            self.tool("Merge")
            for room in keeper, other:
                assert self.floors.keys() == rooms
                is_taken = self.use(shapely.maximum_inscribed_circle(self.floors[room]).coords[0])
            if is_taken:
                assert self.floors.keys() == rooms - {other} and len(self.home.nodes) - len(self.floors) == things
                self.oracle.follow(other, keeper)

    def draw(self):
        self.tool("Draw a room")
        view = self.shape(shapely.box(3, 3, *np.subtract(self.drawn["size"], 3)).exterior.coords)
        floors = self.floors
        start = self.spot_in(view.difference(shapely.union_all(list(floors.values()))))
        if self.use(start, self.spot_in(view)) and self.floors != floors:
            [new] = self.floors.keys() - floors.keys()
            walls = [self.floors[new].exterior.intersection(floor.buffer(0.01)).length for floor in floors.values()]
            assert self.home.doors.get(new) or max(walls) < 0.75

    def rename(self):
        path = self.choose_piece() if self.random.random() < 0.7 else self.choose_room()
        if path:
            old = self.home.nodes[path]
            name = next(self.names)
            self.type("Name", name)
            assert self.home.nodes[self.home.resolve(name)].type in (old.type, name if old.type == "room" else None)
            self.oracle.follow(old.name, name)

    def add(self):
        if path := self.choose_piece():
            held = len(self.home.children(path))
            self.type(self.random.choice(["Put things in it", "Put things on it"]), "drawer, mug")
            assert len(self.home.children(path)) == held + 2

    def remove(self):
        if path := self.choose_piece():
            left = self.home.nodes.keys() - set(self.home.subtree(path))
            self.tool("Remove")
            assert self.home.nodes.keys() == left

    def type(self, label, words):
        field = self.page.get_by_label(label, exact=label == "Name")
        field.fill(words)
        field.press("Enter")
        self.look()


def _area(floors):
    return sum(floor.area for floor in floors.values())
