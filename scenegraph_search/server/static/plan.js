// The picture of a home, with a belief and a route on it.

import { heat, percent, pieceOf, roomOf, svg } from "./common.js";
import { bounds, boxes, floorPlans } from "./layout.js";

const FAINT = 0.003; // chances below this stay grey
const MAX_LABELS = 150;
const ruler = document.createElement("canvas").getContext("2d");
const distance = (p, q) => Math.hypot(p[0] - q[0], p[1] - q[1]);
const between = (p, q, t) => [p[0] + (q[0] - p[0]) * t, p[1] + (q[1] - p[1]) * t];
const sides = (corners) => corners.map((p, i) => [p, corners[(i + 1) % corners.length]]);
const square = ([x, y], r) => ({ left: x - r, right: x + r, top: y - r, bottom: y + r });
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function measure(text, size, weight) {
  ruler.font = `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

function shorten(text, width, size, weight = 600) {
  const letters = [...text].slice(0, 60);
  if (measure(text, size, weight) <= width) return text;
  while (letters.length > 1 && measure(`${letters.join("")}…`, size, weight) > width) letters.pop();
  return `${letters.join("")}…`;
}

function inside([x, y], corners) {
  const crosses = ([p, q]) => p[1] > y !== q[1] > y && x < p[0] + ((y - p[1]) * (q[0] - p[0])) / (q[1] - p[1]);
  return sides(corners).filter(crosses).length % 2 === 1;
}

/** A line through points, with round corners. */
function curve(points) {
  const bends = points.slice(1, -1).map((p, i) => {
    const [a, b] = [points[i], points[i + 2]].map((q) => between(p, q, Math.min(0.5, 14 / (distance(p, q) || 1))));
    return `L${a}Q${p} ${b}`;
  });
  return `M${points[0]}${bends.join("")}L${points.at(-1)}`;
}

export class Plan {
  /** `chances` and `rooms` map pieces and rooms to probabilities, and `pick` is called with a clicked piece. */
  constructor(container, home, { chances = new Map(), rooms = new Map(), searched = [], pick, narrowest = 400 } = {}) {
    const width = container.clientWidth || 600;
    Object.assign(this, { width, chances, totals: rooms, taken: [], shapes: new Map(), crossed: new Set(searched) });
    this.layout = home.geometry ? floorPlans(home, width, narrowest) : boxes(home, width, (p) => this.chance(p));
    this.most = [...chances.values()].reduce((a, b) => Math.max(a, b), 1e-9);
    const layers = ["floors", "glow", "walls", "pieces", "route", "labels", "marks"];
    if (this.layout.schematic) layers.splice(3, 2, "route", "pieces");
    this.layers = Object.fromEntries(layers.map((name) => [name, svg("g", { class: name })]));
    const attributes = { viewBox: `0 0 ${width} ${this.layout.height}`, role: "img", "aria-label": "Plan of the home" };
    const kind = this.layout.schematic ? "schematic" : "drawn";
    container.replaceChildren(svg("svg", { ...attributes, class: kind }, Object.values(this.layers)));
    this.drawRooms();
    this.drawPieces(pick);
  }

  chance(place) {
    return this.chances.get(place) ?? 0;
  }

  /** Where a place is drawn: at its piece of furniture or, if that has no position, in its room. */
  shapeOf(place) {
    return this.layout.pieces.get(pieceOf(place)) ?? this.layout.rooms.get(roomOf(place));
  }

  drawRooms() {
    const { layout, layers } = this;
    for (const { text, at } of layout.titles) layers.labels.append(svg("text", { class: "floor", x: at[0], y: at[1] }, text));
    for (const room of layout.rooms.values()) {
      const points = room.corners.join(" "), tint = Math.min(0.3, 0.45 * (this.totals.get(room.place) ?? 0));
      layers.floors.append(svg("polygon", { points }), svg("polygon", { points, class: "tint", opacity: tint }));
      layers.walls.append(svg("polygon", { points }));
    }
    for (const { from, to, at } of layout.doors) {
      const room = layout.rooms.get(from), half = 0.4 * layout.scale;
      if (room.floor !== layout.rooms.get(to).floor) {
        const [w, h] = [half, 1.1 * half], steps = [-0.6, -0.2, 0.2, 0.6].map((k) => `M${at[0] - w} ${at[1] + k * h}h${2 * w}`);
        const d = `M${at[0] - w} ${at[1] - h}h${2 * w}v${2 * h}h${-2 * w}z${steps.join("")}`;
        layers.walls.append(svg("path", { class: "stair", d }, svg("title", {}, `Stairs to ${to}`)));
        this.taken.push(square(at, half));
        continue;
      }
      const detour = ([p, q]) => distance(p, at) + distance(at, q) - distance(p, q);
      const [p, q] = sides(room.corners).reduce((best, side) => (detour(side) < detour(best) ? side : best));
      const along = (sign) => at.map((x, i) => x + (sign * half * (q[i] - p[i])) / (distance(p, q) || 1));
      layers.walls.append(svg("path", { class: "door", d: `M${along(-1)}L${along(1)}` }));
    }
  }

  drawPieces(pick) {
    // Small pieces go on top, so that a cabinet above a counter can be seen and clicked.
    const area = ({ corners: [p, q, r] }) => Math.round(distance(p, q) * distance(q, r));
    const order = (a, b) => area(b) - area(a) || this.chance(a.place) - this.chance(b.place);
    for (const piece of [...this.layout.pieces.values()].sort(order)) {
      const chance = this.chance(piece.place), share = chance / this.most, points = piece.corners.join(" ");
      const crossed = this.crossed.has(piece.place), advice = crossed ? "Click to undo" : "Click if it is not here";
      const title = pick ? `${piece.place}: ${percent(chance)}\n${advice}` : piece.place;
      const shape = svg("polygon", { points, "data-place": piece.place }, svg("title", {}, title));
      if (pick) shape.addEventListener("click", () => pick(piece.place));
      shape.classList.toggle("pickable", Boolean(pick));
      if (chance >= FAINT) shape.style.fill = heat(this.layout.schematic ? 0.5 * share : share);
      if (share > 0.15 && !this.layout.schematic) {
        this.layers.glow.append(svg("polygon", { points, stroke: heat(0.6 * share), "stroke-width": 8 + 26 * share }));
      }
      this.layers.pieces.append(shape);
      this.shapes.set(piece.place, shape);
      if (crossed) this.layers.labels.append(svg("path", { class: "cross", d: `M${piece.at}m-4 -4l8 8m0 -8l-8 8` }));
    }
  }

  /** Where the robot stands for a place: just off the furniture, towards the middle of the room. */
  standing(place) {
    const shape = this.shapeOf(place), room = this.layout.rooms.get(roomOf(place));
    if (shape === room || this.layout.schematic) return shape.at;
    const box = bounds(shape.corners), [x, y] = shape.at;
    const spots = [[box.left - 9, y], [box.right + 9, y], [x, box.top - 9], [x, box.bottom + 9]];
    const others = room.pieces.map((piece) => this.layout.pieces.get(piece.place)).filter(Boolean);
    const cost = (p) =>
      distance(p, room.at) + 1e4 * !inside(p, room.corners) + 1e3 * others.some((other) => inside(p, other.corners));
    return spots.reduce((best, spot) => (cost(spot) < cost(best) ? spot : best));
  }

  /** Draw a walk through `rooms`. Returns its paths, one for each floor. */
  walk(from, to, rooms) {
    const { layout } = this, runs = [[this.standing(from)]];
    const door = (a, b) => layout.doors.find((d) => d.from === a && d.to === b)?.at;
    rooms.slice(1).forEach((there, i) => {
      const here = rooms[i];
      if (door(here, there)) runs.at(-1).push(door(here, there));
      if (layout.rooms.get(here).floor !== layout.rooms.get(there).floor) {
        runs.push([door(there, here) ?? layout.rooms.get(there).at]);
      }
    });
    runs.at(-1).push(this.standing(to));
    for (const [p, q] of runs.flatMap((run) => sides(run).slice(0, -1))) {
      for (let t = 0; t < distance(p, q); t += 8) this.taken.push({ ...square(between(p, q, t / distance(p, q)), 1), cost: 1 });
    }
    return runs.map((run) => this.layers.route.appendChild(svg("path", { d: curve(run), pathLength: 1 })));
  }

  badge(place, text, kind = "", at = this.standing(place)) {
    while (!this.layout.schematic && this.taken.some((box) => box.badge && overlap(box, square(at, 7)))) at = [at[0] + 5, at[1]];
    this.taken.push({ ...square(at, 10), badge: true });
    const label = svg("text", { y: 4 }, text);
    return this.layers.marks.appendChild(svg("g", { class: `badge ${kind}`, transform: `translate(${at})` }, svg("circle", { r: 9.5 }), label));
  }

  highlight(place, on) {
    this.shapes.get(pieceOf(place))?.classList.toggle("lit", on);
  }

  /** Name the rooms and as much furniture as there is space for. Call it last, as labels avoid the route. */
  label({ brief = false } = {}) {
    if (this.layout.schematic) return this.labelBoxes(brief);
    const pieces = [...this.layout.pieces.values()].sort((a, b) => this.chance(b.place) - this.chance(a.place));
    this.taken.push(...pieces.map((piece) => ({ ...bounds(piece.corners), cost: 5 })));
    const likely = pieces.filter((piece) => this.chance(piece.place) >= Math.max(0.02, this.most / 7)).slice(0, 10);
    for (const piece of brief ? [] : likely) this.labelPiece(piece, percent(this.chance(piece.place)));
    for (const room of [...this.layout.rooms.values()].slice(0, MAX_LABELS)) this.labelRoom(room);
    if (!brief) for (const piece of pieces.slice(likely.length, MAX_LABELS)) this.labelPiece(piece);
  }

  /** Put text at the first of `spots` that is free and in the room; if it `must`, at the least crowded one. */
  write(parts, kind, [width, height], spots, room, must) {
    const options = spots.map(([x, y]) => {
      const box = { left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 };
      const out = [[box.left - 2, box.top], [box.right + 2, box.bottom]].filter((p) => !inside(p, room.corners)).length;
      const crowd = this.taken.reduce((sum, other) => sum + (overlap(box, other) ? (other.cost ?? 40) : 0), 0);
      return { x, y, box, cost: 1e3 * (box.left < -8 || box.right > this.width + 8) + 12 * out + crowd };
    });
    const best = options.reduce((a, b) => (b.cost < a.cost ? b : a));
    if (best.cost && !must) return;
    this.taken.push(best.box);
    this.layers.labels.append(svg("text", { class: kind, x: best.x, y: best.y + 3.5 }, parts));
  }

  labelPiece(piece, figure) {
    const [size, weight] = figure ? [11.5, 600] : [9.5, 400], name = shorten(piece.name, 110, size, weight);
    const width = measure(figure ? `${name} ${figure}` : name, size, weight), height = size + 2;
    const box = bounds(piece.corners), [x, y] = piece.at;
    const parts = [name, figure && svg("tspan", {}, ` ${figure}`)];
    const text = { left: x - width / 2, right: x + width / 2, top: y - 4, bottom: y + 4 };
    const fits = width + 6 < box.right - box.left && height < box.bottom - box.top && !this.crossed.has(piece.place);
    if (fits && this.taken.filter((other) => overlap(text, other)).length === 1) {
      this.taken.push(text);
      return this.layers.labels.append(svg("text", { class: figure ? "major" : "minor within", x, y: y + 3.5 }, parts));
    }
    const ring = (gap) => [
      ...[x, box.left + width / 2, box.right - width / 2].flatMap((at) => [[at, box.bottom + gap + height / 2], [at, box.top - gap - height / 2]]),
      ...[y, y - 16, y + 16].slice(0, figure ? 3 : 1).flatMap((at) => [[box.right + gap + 1 + width / 2, at], [box.left - gap - 1 - width / 2, at]]),
    ];
    const spots = figure ? [...ring(3), ...ring(21)] : ring(2);
    this.write(parts, figure ? "major" : "minor", [width, height], spots, this.layout.rooms.get(roomOf(piece.place)), figure);
  }

  labelRoom(room) {
    const box = bounds(room.corners), [wide, tall] = [box.right - box.left, box.bottom - box.top];
    if (wide < 48) return;
    const name = shorten(room.name.toUpperCase(), wide - 6, 10), shifts = [0, -0.1, 0.1, -0.2, 0.2, -0.3, 0.3, -0.38, 0.38];
    const spots = shifts.flatMap((dy) => shifts.map((dx) => [room.at[0] + dx * wide, room.at[1] + dy * tall]));
    spots.sort((p, q) => distance(p, room.at) - distance(q, room.at));
    this.write([name], "room", [measure(name, 10, 600) + 0.6 * name.length + 4, 14], spots, room, true);
  }

  labelBoxes(brief) {
    const put = (kind, x, y, ...parts) => this.layers.labels.append(svg("text", { class: kind, x, y }, parts));
    for (const room of this.layout.rooms.values()) {
      const box = bounds(room.corners), total = this.totals.get(room.place);
      const more = [total >= 0.005 && percent(total), room.hidden && `${room.hidden} more not drawn`].filter(Boolean).join(", ");
      const name = shorten(room.name.toUpperCase(), 0.88 * (box.right - box.left - 60 - 6 * more.length), 10);
      put("room", box.left + 12, box.top + 23, name, svg("tspan", { dx: 8 }, more));
    }
    for (const piece of this.layout.pieces.values()) {
      const box = bounds(piece.corners), chance = this.chance(piece.place), figure = chance >= 0.005 && !brief ? percent(chance) : "";
      put("chip", box.left + 28, piece.at[1] + 4, shorten(piece.name, box.right - box.left - 38 - 8 * figure.length, 12, 400));
      put("chip figure", box.right - 7, piece.at[1] + 4, figure);
    }
  }
}
