// The home as the editor shows it: as its text says, and as the edits that await the server will leave it.

import { remembered } from "../dom.js";
import { footprint } from "../plan/geometry.js";

/** The other tabs draw rooms without their overlaps, but here a fault must be seen to be mended. */
export const shownHome = remembered((home, edits) => {
  const rooms = home.shapes.rooms.map((room) => {
    const outline = edits.findLast(({ edit, place }) => edit === "reshape" && place === room.place)?.outline;
    const holds = room.holds.map((piece) => edits.reduce(arranged, piece));
    return { ...room, corners: outline ?? room.outline ?? room.corners, holds };
  });
  return { ...home, shapes: { ...home.shapes, rooms } };
});

function arranged(piece, { edit, place, position = piece.at, size = piece.size, yaw = piece.yaw }) {
  if (edit !== "arrange" || place !== piece.place || !piece.at) return piece;
  const moved = { ...piece, at: position, size, yaw };
  return { ...moved, corners: footprint(moved) };
}
