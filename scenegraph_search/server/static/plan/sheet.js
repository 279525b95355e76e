// The space that is taken on a plan. A label may cover furniture or a line at a cost, but never other writing.

import { between, bounds, cheapest, clamp, distance, inside, overlap, rectangle, sides, square } from "./geometry.js";

export const BADGE = 9.5; // pixels, the radius
const COSTS = { writing: Infinity, likely: 30, leader: 10, wall: 14, piece: 4, route: 1 }; // of covering each
const CROSSING = 10; // the cost for each step of a leader that runs through writing
const STEP = 6; // pixels between the points that stand for a line
const MAX_STEPS = 200;

export function boxAround([x, y], width, height) {
  return { left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 };
}

const cornersOf = (box) => rectangle([box.left, box.top], [box.right, box.bottom]);
export const nearestIn = (box, [x, y]) => [clamp(x, box.left, box.right), clamp(y, box.top, box.bottom)];

function dotsAlong([p, q]) {
  const steps = Math.min(MAX_STEPS, Math.ceil(distance(p, q) / STEP));
  return Array.from({ length: steps }, (_, i) => square(between(p, q, i / steps), 1));
}

export class Sheet {
  /**
   * A label on one of the `likely` pieces would be taken for its own. `points` have a badge or a sign on them, and
   * `written` are the boxes of other text.
   */
  constructor(layout, { pieces, likely, lines, points, written }) {
    const legs = lines.flatMap((line) => sides(line).slice(0, -1));
    this.layout = layout;
    this.taken = [
      ...pieces.map((piece) => ({ ...bounds(piece.corners), cost: COSTS.piece, place: piece.place })),
      ...likely.map((piece) => ({ ...bounds(piece.corners), cost: COSTS.likely, place: piece.place })),
      ...legs.flatMap(dotsAlong).map((dot) => ({ ...dot, cost: COSTS.route })),
      ...points.map((point) => ({ ...square(point, BADGE + 0.5), cost: COSTS.writing })),
      ...written.map((box) => ({ ...box, cost: COSTS.writing })),
    ];
  }

  /**
   * Take the cheapest of some options for a label of a `room`, unless it costs over `most`. Each has a `box`, and may
   * have a `cost` of its own, a `leader` line, and the place of the piece that it is `within`.
   */
  take(options, room, most = Infinity) {
    const region = bounds(options.flatMap(({ box, leader = [] }) => [...cornersOf(box), ...leader]));
    const near = this.taken.filter((other) => overlap(region, other));
    const costOf = (option) => this.cost(option, room, near);
    const best = cheapest(options, costOf);
    if (!best || costOf(best) > most) return null;
    this.taken.push({ ...best.box, cost: COSTS.writing });
    if (best.leader) this.taken.push(...dotsAlong(best.leader).map((dot) => ({ ...dot, cost: COSTS.leader })));
    return best;
  }

  cost({ box, cost = 0, leader, within }, room, near) {
    if (box.left < 0 || box.right > this.layout.width || box.top < 0 || box.bottom > this.layout.height)
      return Infinity;
    const covered = near.filter((other) => overlap(box, other) && !(within && other.place === within));
    const covering = covered.reduce((sum, other) => sum + other.cost, 0);
    if (covering === Infinity) return Infinity;
    const outside = cornersOf(box).filter((corner) => !inside(corner, room.corners));
    const isInWriting = (dot) => near.some((other) => other.cost === COSTS.writing && overlap(dot, other));
    const crossings = leader ? dotsAlong(leader).filter(isInWriting) : [];
    const straying = COSTS.wall * outside.length * (leader ? 0.5 : 1); // a leader still shows whose label it is
    return cost + covering + straying + CROSSING * crossings.length;
  }
}
