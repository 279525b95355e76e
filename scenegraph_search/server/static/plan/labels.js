// Names on a plan: the rooms, and as much furniture as there is space for.

import { h } from "../dom.js";
import { percent, roomOf } from "../words.js";
import { bounds, distance, inside, nearestOn, nearestSide } from "./geometry.js";
import { boxAround, nearestIn, Sheet } from "./sheet.js";

const MAX_LABELS = 150;
const MAX_FIGURES = 10;
const FONTS = {
  major: [600, 11.5],
  minor: [400, 10],
  room: [600, 10],
  chip: [400, 12.5],
  floor: [600, 12.5],
}; // as in plan.css
const LONGEST = 110; // pixels of a piece's name
const SHIFTS = [0, -0.1, 0.1, -0.2, 0.2, -0.3, 0.3, -0.4, 0.4]; // of a room's name, as shares of the room's size
const LEADERS = [10, 20, 32, 46, 62]; // pixels by which a figure may stand off its piece, with a line to it
const COSTS = { pixel: 0.3, secondLine: 2, shortened: 14, nameless: 26 }; // on the scale of those in sheet.js
const ruler = document.createElement("canvas").getContext("2d");
const family = getComputedStyle(document.documentElement).fontFamily;

function measure(text, font) {
  const [weight, size] = FONTS[font];
  ruler.font = `${weight} ${size}px ${family}`;
  return ruler.measureText(text).width + (font === "room" ? 0.6 * text.length : 0);
}

function shorten(text, width, font) {
  if (measure(text, font) <= width) return text;
  const letters = [...text].slice(0, 60);
  while (letters.length > 1 && measure(`${letters.join("")}…`, font) > width) letters.pop();
  return `${letters.join("")}…`;
}

const heightOf = (font) => FONTS[font][1] + 3;

/** The box of some lines of text, with a margin at each end. */
function sizeOf(lines, font) {
  return [Math.max(...lines.map((line) => measure(line, font))) + 4, lines.length * heightOf(font)];
}

function written(box, kind, content, line = 0) {
  const [font] = kind.split(" ");
  const y = box.top + line * heightOf(font) + FONTS[font][1] + 0.5;
  return h("text", { class: kind, x: (box.left + box.right) / 2, y }, content);
}

/**
 * The labels of a floor plan, clear of some `lines` and `points`. `isBrief` names only the rooms. A label for which
 * there is no space is left out.
 */
export function planLabels(layout, { chances, lines, points, isBrief }) {
  const isInView = ({ at: [x, y] }) => x > 0 && x < layout.width && y > 0 && y < layout.height;
  const chance = (piece) => chances.get(piece.place) ?? 0;
  const pieces = [...layout.pieces.values()].filter(isInView).sort((a, b) => chance(b) - chance(a));
  const solid = pieces.filter((piece) => piece.layer === "furniture" || piece.layer === "overhead");
  const least = Math.max(0.02, pieces.length ? chance(pieces[0]) / 7 : 0);
  const likely = isBrief ? [] : pieces.filter((piece) => chance(piece) >= least).slice(0, MAX_FIGURES);
  const others = isBrief ? [] : solid.filter((piece) => !likely.includes(piece)).slice(0, MAX_LABELS);
  const rooms = [...layout.rooms.values()].filter(isInView).slice(0, MAX_LABELS);
  const sheet = new Sheet(layout, { pieces: solid, likely, lines, points, written: layout.titles.map(titleBox) });
  const figure = (piece) => figureLabel(sheet, piece, percent(chance(piece)));
  // Each label takes space from the later ones. A room's name cannot leave its room, as a figure can.
  return [
    ...likely.slice(0, 1).map(figure),
    ...rooms.map((room) => roomLabel(sheet, room)),
    ...likely.slice(1).map(figure),
    ...others.map((piece) => nameLabel(sheet, piece)),
    ...layout.titles.map(({ text, at: [x, y] }) => h("text", { class: "floor", x, y }, text)),
  ];
}

function titleBox({ text, at: [x, y] }) {
  return { left: x, right: x + measure(text, "floor"), top: y - FONTS.floor[1], bottom: y + 3 };
}

/** A room's name on one line, on two, and cut short, as far as each fits into a width. */
function roomWordings(name, width) {
  const wordings = [{ lines: [name], cost: 0 }];
  const gaps = [...name.matchAll(/[ _](?=\D)/g)].map((gap) => gap.index);
  const [middle] = gaps.sort((a, b) => Math.abs(2 * a - name.length) - Math.abs(2 * b - name.length));
  if (middle)
    wordings.push({ lines: [name.slice(0, middle + 1).trim(), name.slice(middle + 1)], cost: COSTS.secondLine });
  const short = shorten(name, width - 4, "room");
  if (short !== name && short.length >= 5) wordings.push({ lines: [short], cost: COSTS.shortened });
  return wordings.filter(({ lines }) => sizeOf(lines, "room")[0] <= width + 8);
}

function roomLabel(sheet, room) {
  const { width, height } = bounds(room.corners);
  const spots = SHIFTS.flatMap((dy) => SHIFTS.map((dx) => [room.at[0] + dx * width, room.at[1] + dy * height]))
    .filter((spot) => inside(spot, room.corners))
    .sort((p, q) => distance(p, room.at) - distance(q, room.at));
  const options = roomWordings(room.name.toUpperCase(), width).flatMap((wording) => {
    const size = sizeOf(wording.lines, "room");
    return spots.map((spot) => ({ ...wording, box: boxAround(spot, ...size) }));
  });
  const best = sheet.take(options, room);
  return best?.lines.map((line, i) => written(best.box, "room", line, i));
}

/** Boxes of a size around a piece, `space` pixels off it. */
function ring(piece, [width, height], space) {
  const { left, right, top, bottom } = bounds(piece.corners);
  const [x, y] = piece.at;
  const overOrUnder = [x, left + width / 2, right - width / 2].flatMap((at) => [
    [at, bottom + space + height / 2],
    [at, top - space - height / 2],
  ]);
  const beside = (space < LEADERS[0] ? [y] : [y, y - height, y + height, y - 2 * height, y + 2 * height]).flatMap(
    (at) => [
      [right + space + width / 2, at],
      [left - space - width / 2, at],
    ],
  );
  return [...overOrUnder, ...beside].map((spot) => boxAround(spot, width, height));
}

/** The options for a label on a piece, or touching it. */
function closeBy(piece, size) {
  const { width, height } = bounds(piece.corners);
  const around = ring(piece, size, 2).map((box) => ({ box }));
  const fits = size[0] < width && size[1] < height;
  return fits ? [{ box: boxAround(piece.at, ...size), within: piece.place }, ...around] : around;
}

/** The options for a label further off, with a line to its piece. */
function standingOff(piece, size) {
  return LEADERS.flatMap((space) => ring(piece, size, space)).map((box) => {
    const start = nearestIn(box, piece.at);
    const end = nearestOn(nearestSide(piece.corners, start), start);
    return { box, leader: [start, end], cost: COSTS.pixel * distance(start, end) };
  });
}

const roomAround = (sheet, piece) => sheet.layout.rooms.get(roomOf(piece.place));

/** A likely piece has its chance, with its name if there is space for both. */
function figureLabel(sheet, piece, figure) {
  const name = shorten(piece.name, LONGEST, "major");
  const wordings = [
    { lines: [`${name} ${figure}`], cost: 0 },
    { lines: [name, figure], cost: COSTS.secondLine },
    { lines: [figure], cost: COSTS.nameless },
  ];
  const options = wordings.flatMap(({ lines, cost }) => {
    const size = sizeOf(lines, "major");
    const spots = [...closeBy(piece, size), ...standingOff(piece, size)];
    return spots.map((spot) => ({ ...spot, lines, cost: cost + (spot.cost ?? 0) }));
  });
  const best = sheet.take(options, roomAround(sheet, piece));
  if (!best) return null;
  const withFigure = (line) => [line.slice(0, -figure.length), h("tspan", {}, figure)];
  return [
    best.leader && h("path", { class: "leader", d: `M${best.leader.join("L")}` }),
    best.lines.map((line, i) => written(best.box, "major", i === best.lines.length - 1 ? withFigure(line) : line, i)),
  ];
}

/** Any other piece is named only where that covers nothing. */
function nameLabel(sheet, piece) {
  const name = shorten(piece.name, LONGEST, "minor");
  const best = sheet.take(closeBy(piece, sizeOf([name], "minor")), roomAround(sheet, piece), 0);
  return best && written(best.box, best.within ? "minor within" : "minor", name);
}

/** The labels of rooms that are drawn as boxes. */
export function boxLabels(layout, { chances, totals, isBrief }) {
  const figureOf = (chance) => (chance >= 0.005 && !isBrief ? percent(chance) : "");
  const rooms = [...layout.rooms.values()].map((room) => {
    const box = bounds(room.corners);
    const more = [figureOf(totals.get(room.place)), room.leftOut && `${room.leftOut} more not drawn`]
      .filter(Boolean)
      .join(", ");
    const name = shorten(room.name.toUpperCase(), box.width - 56 - measure(more, "room"), "room");
    return h("text", { class: "room", x: box.left + 12, y: box.top + 23 }, name, h("tspan", { dx: 8 }, more));
  });
  const pieces = [...layout.pieces.values()].map((piece) => {
    const box = bounds(piece.corners);
    const figure = figureOf(chances.get(piece.place));
    const y = piece.at[1] + 4;
    return [
      h(
        "text",
        { class: "chip", x: box.left + 28, y },
        shorten(piece.name, box.width - 38 - measure(` ${figure}  `, "chip"), "chip"),
      ),
      h("text", { class: "chip figure", x: box.right - 7, y }, figure),
    ];
  });
  return [rooms, pieces];
}
