// What a drag on the drawing means. Each gesture turns its two ends, in metres, into an edit and a preview of it.

import {
  between,
  cheapest,
  distance,
  dot,
  footprint,
  inside,
  minus,
  nearestOn,
  nearestSide,
  plus,
  rectangle,
  sides,
  signedArea,
  times,
  turned,
} from "../plan/geometry.js";

const GRID = 0.05; // metres
const TURN = Math.PI / 12;
const SNAP = 8; // pixels within which a wall or a corner attracts
const AT_WALL = 0.15; // metres: a piece whose middle is pushed this near a wall turns its back to it
const SMALLEST = 0.1;
const THICKEST_WALL = 0.3; // metres, as on the server
const SHALLOW = 0.5; // the sine of the angle below which two walls run nearly the same way
const STRAIGHT = 0.12; // the slope below which a cut is made level or upright

const toStep = (value, step) => Math.round(value / step) * step;
const onGrid = (point) => point.map((value) => toStep(value, GRID));

/** A point on the grid, or in line with a corner that is near. */
function aligned(point, corners, scale) {
  return onGrid(point).map((value, axis) => {
    const nearest = cheapest(corners, (corner) => Math.abs(corner[axis] - point[axis]))?.[axis];
    return Math.abs(nearest - point[axis]) * scale < SNAP ? nearest : value;
  });
}

/** The unit vector from a wall into its room. */
function inwards([p, q], corners) {
  return times(turned(minus(q, p), Math.PI / 2), Math.sign(signedArea(corners)) / (distance(p, q) || 1));
}

function arranged(piece, changes) {
  const { at, ...rest } = changes;
  const moved = at && { position: at };
  return {
    change: { edit: "arrange", place: piece.place, ...moved, ...rest },
    outline: footprint({ ...piece, ...changes }),
  };
}

/** `rooms` are those of the floor that have a shape, and `scale` is in pixels to the metre. */
export function moving(piece, { rooms, scale }) {
  return (start, end) => {
    let at = onGrid(plus(piece.at, minus(end, start)));
    let { yaw } = piece;
    const room = rooms.find(({ corners }) => inside(at, corners));
    if (!room) return arranged(piece, { at });
    const wall = nearestSide(room.corners, at);
    if (distance(nearestOn(wall, at), at) <= Math.min(AT_WALL, piece.size[0] / 4, piece.size[1] / 4) + GRID) {
      const front = inwards(wall, room.corners);
      yaw = Math.atan2(front[1], front[0]) + Math.PI / 2;
    }
    for (const side of sides(room.corners)) {
      const normal = inwards(side, room.corners);
      const clearance = Math.min(
        ...footprint({ ...piece, at, yaw }).map((corner) => dot(minus(corner, side[0]), normal)),
      );
      const isBeside = Math.abs(distance(nearestOn(side, at), at) - dot(minus(at, side[0]), normal)) < 1e-6;
      if (isBeside && clearance < Math.min(SNAP / scale, AT_WALL)) at = minus(at, times(normal, clearance));
    }
    return arranged(piece, yaw === piece.yaw ? { at } : { at, yaw });
  };
}

/** The handle is before the piece's front, which faces -y at a yaw of 0. */
export function turning(piece) {
  return (_, end) => {
    const [x, y] = minus(end, piece.at);
    return arranged(piece, { yaw: toStep(Math.atan2(y, x) + Math.PI / 2, TURN) });
  };
}

/** The opposite corner stays where it is. */
export function sizing(piece, corner) {
  const corners = footprint(piece);
  const anchor = corners[(corner + 2) % 4];
  return (start, end) => {
    const diagonal = turned(minus(plus(corners[corner], minus(end, start)), anchor), -piece.yaw);
    const extent = onGrid(diagonal).map((value) => (value < 0 ? -1 : 1) * Math.max(SMALLEST, Math.abs(value)));
    const at = plus(anchor, turned(times(extent, 0.5), piece.yaw));
    return arranged(piece, { at, size: [...extent.map(Math.abs), piece.size[2]] });
  };
}

/** Corners are known by where they are, as an outline may end with its first one. */
function reshaped({ place, corners }, from, to) {
  const outline = corners.map((corner) => to[from.findIndex((old) => distance(old, corner) === 0)] ?? corner);
  return { change: { edit: "reshape", place, outline, was: corners }, outline };
}

export function movingCorner(room, corner, { rooms, scale }) {
  const at = room.corners[corner];
  const others = rooms.flatMap((each) => each.corners).filter((other) => distance(other, at) > 0);
  return (start, end) => reshaped(room, [at], [aligned(plus(at, minus(end, start)), others, scale)]);
}

/** The wall's ends slide along the walls that they meet, unless those run nearly the same way. */
export function movingWall(room, wall, { rooms, scale }) {
  const { corners } = room;
  const side = sides(corners)[wall];
  const normal = inwards(side, corners);
  const others = rooms.flatMap((each) => each.corners);
  const beyond = [corners.at(wall - 1), corners[(wall + 2) % corners.length]];
  const slides = side.map((end, i) => {
    const along = minus(beyond[i], end);
    return Math.abs(dot(along, normal)) > SHALLOW * distance(beyond[i], end)
      ? times(along, 1 / dot(along, normal))
      : normal;
  });
  return (start, end) => {
    const target = aligned(plus(nearestOn(side, start), minus(end, start)), others, scale);
    const metres = dot(minus(target, side[0]), normal);
    const ends = side.map((corner, i) => plus(corner, times(slides[i], metres)));
    return reshaped(room, side, ends);
  };
}

/** A door stays in the wall between its rooms, if they have one. A stair may be anywhere. */
export function movingDoor(room, other) {
  const walls = sides(room.corners);
  const touching = other.corners ? walls.flatMap((wall) => stretchesAlong(wall, other.corners)) : [];
  const shared = touching.filter((stretch) => distance(...stretch) > THICKEST_WALL);
  const allowed = [shared, touching, walls].find((stretches) => stretches.length);
  return (_, end) => {
    const spots = allowed.map((wall) => nearestOn(wall, onGrid(end)));
    const position = other.floor === room.floor ? cheapest(spots, (spot) => distance(spot, end)) : onGrid(end);
    return { change: { edit: "door", place: room.place, other: other.place, position }, point: position };
  };
}

/** The parts of a wall that a side of another room runs along, or ends at. */
function stretchesAlong(wall, corners) {
  return sides(corners).flatMap((side) => {
    const stretch = side.map((end) => nearestOn(wall, end));
    const isAlong = stretch.every((end) => distance(end, nearestOn(side, end)) <= THICKEST_WALL);
    return isAlong ? [stretch] : [];
  });
}

/** A new room or, if a room without a shape is given, the outline of that. */
export function drawing(undrawn, { rooms, scale, floor }) {
  const corners = rooms.flatMap((room) => room.corners);
  return (start, end) => {
    const outline = rectangle(aligned(start, corners, scale), aligned(end, corners, scale));
    const measure = [0, 1].map((axis) => Math.abs(outline[2][axis] - outline[0][axis]).toFixed(1)).join(" × ");
    return { change: { edit: "draw", outline, floor, place: undrawn?.place }, outline, words: `${measure} m` };
  };
}

export function splitting({ rooms }) {
  return (from, to) => {
    const start = onGrid(from);
    const [dx, dy] = minus(to, start).map(Math.abs);
    const end = [dx < STRAIGHT * dy ? start[0] : to[0], dy < STRAIGHT * dx ? start[1] : to[1]];
    const room = rooms.find(({ corners }) => inside(between(start, end, 0.5), corners));
    return { change: room && { edit: "split", place: room.place, line: [start, end] }, outline: [start, end] };
  };
}
