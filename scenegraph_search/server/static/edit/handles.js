// The handles on what is selected, and which of them a press means.

import { findPlace } from "../places.js";
import { between, cheapest, distance, footprint, gap, nearestOn, plus, sides, turned } from "../plan/geometry.js";
import { toPixels } from "../plan/layout.js";
import { isRoom } from "../words.js";
import * as gestures from "./gestures.js";

// Pixels.
const DOT = 7; // the radius of a handle, with its rim
const TURN_HANDLE = 26; // before a piece's front
const SHORTEST_WALL = 44; // of one that gets a dot
const DOOR_CLEARANCE = 16; // between the handles of a wall and of a door
// A piece's handles stand `off` its corners, and `apart` by so much at least, to leave the piece for dragging.
const MOUSE = { off: 0, apart: 32 };
const FINGER = { off: 12, apart: 76 };

/** Each handle has the gesture that starts there, and in pixels its dot `at`, its `side` if it is a wall, or both. */
export function handlesOf(scene, shape, isFinger) {
  if (!shape?.corners) return [];
  const handles = isRoom(shape.place) ? ofRoom(scene, shape) : ofPiece(scene, shape, isFinger ? FINGER : MOUSE);
  const project = (point) => point && toPixels(scene.camera, point);
  return handles.map((handle) => ({ ...handle, at: project(handle.at), side: handle.side?.map(project) }));
}

function ofPiece({ scale }, piece, { off, apart }) {
  const size = piece.size.map((side) => Math.max(side + (2 * off) / scale, apart / scale));
  const ahead = plus(piece.at, turned([0, -size[1] / 2 - TURN_HANDLE / scale], piece.yaw));
  return [
    ...footprint({ ...piece, size }).map((at, i) => ({ at, kind: "size", gesture: () => gestures.sizing(piece, i) })),
    { at: ahead, kind: "turn", gesture: () => gestures.turning(piece) },
  ];
}

function ofRoom(scene, room) {
  if (room.floor !== scene.floor) return [];
  const doors = room.doors.filter(({ at }) => at);
  const corner = (at, i) => ({ at, kind: "corner", gesture: () => gestures.movingCorner(room, i, scene) });
  const wall = (side, i) => {
    const isFree = (point) => doors.every(({ at }) => distance(at, point) * scene.scale > DOOR_CLEARANCE);
    const isLong = distance(...side) * scene.scale > SHORTEST_WALL;
    const at = isLong && [0.5, 0.25, 0.75].map((share) => between(...side, share)).find(isFree);
    return { at, side, kind: "wall", gesture: () => gestures.movingWall(room, i, scene) };
  };
  const door = ({ to, at }) => {
    const other = findPlace(scene.shapes, to);
    return { at, kind: "door", gesture: () => gestures.movingDoor(room, other) };
  };
  return [...room.corners.map(corner), ...sides(room.corners).map(wall), ...doors.map(door)];
}

/** The dot that a press is on or within `reach` of, or else the wall. A `piece` that is nearer wins. */
export function handleAt(handles, point, reach, piece) {
  const limit = piece ? Math.min(reach, gap(point, piece.corners)) : reach;
  const toDot = ({ at }) => (at ? distance(at, point) - DOT : Infinity);
  const toWall = ({ side }) => (side ? distance(nearestOn(side, point), point) : Infinity);
  for (const pixels of [toDot, toWall]) {
    const nearest = cheapest(handles, pixels);
    if (nearest && pixels(nearest) < limit) return nearest;
  }
  return undefined;
}
