"""Builds a settled apartment as a MuJoCo model, and adds clutter."""

from math import cos, pi, sin
from typing import NamedTuple
from zlib import crc32

import mujoco
import numpy as np

import scenegraph_search as sgs

from . import layout
from .floor import Floor
from .shapes import BOARD, SWING, Lid, Part, Surface, block, cylinder, shape_of

WALL_HEIGHT = 2.5
WALL_THICKNESS = 0.05
CLUTTER_DENSITY = 3  # pieces on a square metre of furniture
MOST_CLUTTER = 6  # on one surface
SMALLEST_CLUTTER = (0.08, 0.08, 0.1)
LARGEST_CLUTTER = (0.3, 0.2, 0.35)
TRIES = 100  # at finding a free spot
GEOMS = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
    "ellipsoid": mujoco.mjtGeom.mjGEOM_ELLIPSOID,
}


class Thing(NamedTuple):
    path: str  # also the name of its body
    label: str | None  # None for clutter, which the detector has no word for


class Scene:
    """`things[thing_of_geom[geom]]` is the thing that a geom belongs to. Walls and floors have -1."""

    def __init__(self, home: sgs.Apartment, seed: int = 0) -> None:
        self.home = layout.settle(home)
        builder = _Builder(self.home, np.random.default_rng(seed))
        self.model = builder.build()
        self.data = mujoco.MjData(self.model)
        self.things = builder.things
        self._travel = builder.travel
        numbers = {thing.path: number for number, thing in enumerate(self.things)}
        owners = [self.model.body(body).name.removesuffix("//lid") for body in self.model.geom_bodyid]
        self.thing_of_geom = np.array([numbers.get(owner, -1) for owner in owners])
        self.opened: set[str] = set()
        self._floors: dict[frozenset, Floor] = {}
        self.shut_all()

    def shut_all(self) -> None:
        self.opened.clear()
        self.data.qpos[:] = 0
        mujoco.mj_kinematics(self.model, self.data)

    def open(self, place: str) -> None:
        """Open a container, or the doors of a room."""
        self.opened.add(place)
        for joint, travel in self._travel.get(place, {}).items():
            self.data.joint(joint).qpos = travel
        mujoco.mj_kinematics(self.model, self.data)

    def floor(self) -> Floor:
        """The free floor, with the doors as they now stand."""
        closed = {room for room in self.home.rooms if self.home.nodes[room].closed}
        shut = frozenset(door for door in layout.doors(self.home) if closed & set(door))
        shut -= {door for door in shut if closed & self.opened & set(door)}
        if shut not in self._floors:
            self._floors[shut] = Floor(self.home, shut)
        return self._floors[shut]

    def pose_of(self, path: str) -> tuple[np.ndarray, float]:
        """The middle of a thing's underside, and its yaw."""
        body = self.data.body(path)
        return body.xpos.copy(), layout.heading(body.xmat.reshape(3, 3)[:, 0])


class _Builder:
    def __init__(self, home: sgs.Apartment, rng: np.random.Generator) -> None:
        self.home = home
        self.rng = rng
        self.spec = mujoco.MjSpec()
        self.things: list[Thing] = []
        self.travel: dict[str, dict[str, float]] = {}  # of each joint that opens a place

    def build(self) -> mujoco.MjModel:
        self._add_rooms()
        for piece in layout.furniture(self.home):
            node = self.home.nodes[piece]
            position = (*node.position[:2], layout.bottom(node))
            body = self.spec.worldbody.add_body(name=piece, pos=position, quat=_turn(node.yaw))
            self._add_thing(body, node.size, np.array(position), node.yaw)
        self.spec.worldbody.add_camera(name="head")
        return self.spec.compile()

    def _add_rooms(self) -> None:
        world = self.spec.worldbody
        corners = np.vstack([self.home.nodes[room].outline for room in self.home.rooms])
        x, y = zip(corners.min(axis=0), corners.max(axis=0))
        _add_parts(world, [Part(x, y, (-BOARD, 0))], (0.55, 0.5, 0.45))
        across = (-WALL_THICKNESS / 2, WALL_THICKNESS / 2)
        for start, end in layout.segments(layout.walls(self.home)):
            wall = world.add_body(pos=(*start, 0), quat=_turn(layout.heading(end - start)))
            _add_parts(wall, [Part((0, np.linalg.norm(end - start)), across, (0, WALL_HEIGHT))], (0.9, 0.9, 0.85))
        half = layout.DOOR_WIDTH / 2
        leaf = Lid([Part((-half, half), across, (0, WALL_HEIGHT))], SWING, hinge=(half, 0))
        for room, other in layout.doors(self.home):
            closed = [side for side in (room, other) if self.home.nodes[side].closed]
            if closed:
                position = (*self.home.doors[room][other][:2], 0)
                yaw = layout.door_yaw(self.home, room, other)
                frame = world.add_body(name=f"{room}//{other}", pos=position, quat=_turn(yaw))
                self._add_lid(frame, leaf, closed, _colour("door"))

    def _add_thing(self, body, size, origin: np.ndarray, yaw: float) -> None:
        """Give a body its shape, and all that it holds. `origin` and `yaw` are its pose in the home."""
        node = self.home.nodes[body.name]
        children = self.home.children(body.name)
        contents = [child for child in children if self.home.nodes[child].relation == "in"]
        shape = shape_of(node, size, bool(contents))
        self.things.append(Thing(body.name, node.type))
        _add_parts(body, shape.parts, _colour(node.type))
        inner = body
        if shape.lid:
            lid = self._add_lid(body, shape.lid, [body.name], _colour(node.type))
            inner = body if shape.lid.hinge else lid

        taken: dict[Surface, list] = {surface: [] for surface in [*shape.on, *shape.inside]}
        for child in sorted(children, key=lambda path: -np.prod(self.home.nodes[path].size[:2])):
            if child in contents:
                self._add_item(child, inner, shape.inside, taken, origin, yaw)
            else:
                self._add_item(child, body, shape.on, taken, origin, yaw)
        if node.parent in self.home.rooms:
            for surface, footprints in taken.items():
                self._add_clutter(body if surface in shape.on else inner, body.name, surface, footprints)

    def _add_lid(self, body, lid: Lid, places: list[str], colour):
        moving = body.add_body(name=f"{body.name}//lid")
        if lid.hinge:
            moving.add_joint(name=moving.name, type=mujoco.mjtJoint.mjJNT_HINGE, pos=(*lid.hinge, 0), axis=(0, 0, 1))
        else:
            moving.add_joint(name=moving.name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=(0, -1, 0))
        _add_parts(moving, lid.parts, colour)
        for place in places:
            self.travel.setdefault(place, {})[moving.name] = lid.travel
        return moving

    def _add_item(self, path: str, holder, surfaces, taken: dict, origin: np.ndarray, yaw: float) -> None:
        """Rest an item at the free spot nearest to its position, or at a seeded one if it has none."""
        node = self.home.nodes[path]
        rotation = np.array([[cos(yaw), -sin(yaw)], [sin(yaw), cos(yaw)]])
        wanted = None if node.position is None else (node.position[:2] - origin[:2]) @ rotation
        level = layout.bottom(node) - origin[2] if len(node.position or ()) == 3 else None
        surface = self._choose_surface(surfaces, node.size[2], wanted, level)
        turn = 0 if node.yaw is None or node.closed else node.yaw - yaw
        size = np.array(node.size)
        if np.isfinite(surface.headroom):  # nothing sticks out through a board
            room = [np.ptp(surface.x), np.ptp(surface.y), surface.headroom]
            size *= min(1, *(0.95 * np.array(room) / [*_extent(size, turn), size[2]]))
        spots = self._spots(surface, size, turn, wanted)
        spot = _first_free(spots, size, turn, taken[surface])
        if spot is None:
            spot = spots[0]
        body = holder.add_body(name=path, pos=(*spot, surface.height), quat=_turn(turn))
        self._add_thing(body, size, origin + np.append(rotation @ spot, surface.height), yaw + turn)

    def _choose_surface(self, surfaces, height: float, wanted, level: float | None) -> Surface:
        def misfit(surface: Surface) -> tuple:
            off_level = 0 if level is None else abs(surface.height - level)
            aside = 0 if wanted is None else np.linalg.norm(wanted - np.clip(wanted, *zip(surface.x, surface.y)))
            return off_level, surface.headroom < height, aside, self.rng.random()

        return min(surfaces, key=misfit)

    def _add_clutter(self, holder, piece: str, surface: Surface, footprints: list) -> None:
        area = np.ptp(surface.x) * np.ptp(surface.y)
        for _ in range(min(self.rng.poisson(CLUTTER_DENSITY * area), MOST_CLUTTER)):
            size = self.rng.uniform(SMALLEST_CLUTTER, LARGEST_CLUTTER)
            size[2] = min(size[2], 0.9 * surface.headroom)
            turn = self.rng.uniform(0, pi)
            if (_extent(size, turn) > [np.ptp(surface.x), np.ptp(surface.y)]).any():
                continue
            spot = _first_free(self._spots(surface, size, turn, None), size, turn, footprints)
            if spot is None:
                continue
            name = f"{piece}//clutter {len(self.things)}"
            body = holder.add_body(name=name, pos=(*spot, surface.height), quat=_turn(turn))
            build = block if self.rng.random() < 0.7 else cylinder
            shape = build((-size[0] / 2, size[0] / 2), (-size[1] / 2, size[1] / 2), size[2])
            _add_parts(body, shape.parts, self.rng.uniform(0.45, 0.65, 3))
            self.things.append(Thing(name, None))

    def _spots(self, surface: Surface, size, turn: float, wanted) -> np.ndarray:
        """Centres at which a thing lies on a surface, from the best to the worst."""
        low, high = np.array([surface.x, surface.y]).T
        margin = np.minimum(_extent(size, turn), high - low) / 2
        spots = low + margin + self.rng.random((TRIES, 2)) * (high - low - 2 * margin)
        if wanted is None:
            return spots
        spots[0] = np.clip(wanted, low + margin, high - margin)
        return spots[np.argsort(np.linalg.norm(spots - wanted, axis=1), kind="stable")]


def _first_free(spots: np.ndarray, size, turn: float, footprints: list) -> np.ndarray | None:
    """Take the first spot at which a thing touches no other."""
    for spot in spots:
        footprint = layout.rectangle(spot, size, turn)
        if not any(footprint.intersects(other) for other in footprints):
            footprints.append(footprint)
            return spot
    return None


def _extent(size, turn: float) -> np.ndarray:
    return np.abs([[cos(turn), sin(turn)], [sin(turn), cos(turn)]]) @ size[:2]


def _add_parts(body, parts, colour) -> None:
    for part in parts:
        spans = np.array([part.x, part.y, part.z])
        half = np.ptp(spans, axis=1) / 2
        if half.min() < 1e-6:
            continue
        size = (min(half[:2]), half[2], 0) if part.form == "cylinder" else half
        # Nothing moves by physics, so no geom collides.
        body.add_geom(
            type=GEOMS[part.form], pos=spans.mean(axis=1), size=size, rgba=(*colour, 1), contype=0, conaffinity=0
        )


def _turn(yaw: float) -> tuple[float, ...]:
    return (cos(yaw / 2), 0, 0, sin(yaw / 2))


def _colour(word: str) -> np.ndarray:
    return np.random.default_rng(crc32(word.encode())).uniform(0.2, 0.95, 3)
