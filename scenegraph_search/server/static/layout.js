// A home in pixels: floor plans where it has geometry, and rooms as boxes of furniture where it has none.
// Both give { height, titles, rooms, pieces, doors }, with rooms and pieces as maps from a place to its shape.

const GAP = 22, PAD = 6, TITLE = 24;
const CHIP = { width: 150, height: 28, gap: 8 };
const MAX_CHIPS = 40; // of a room; the likeliest are kept

export function bounds(points) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const [x, y] of points) {
    [box.left, box.right] = [Math.min(box.left, x), Math.max(box.right, x)];
    [box.top, box.bottom] = [Math.min(box.top, y), Math.max(box.bottom, y)];
  }
  return box;
}

const rectangle = (x, y, w, h) => [[x, y], [x + w, y], [x + w, y + h], [x, y + h]];
const empty = () => ({ height: 0, titles: [], rooms: new Map(), pieces: new Map(), doors: [] });

export function floorPlans(home, width, narrowest) {
  const floors = [...new Set(home.rooms.map((room) => room.floor))].sort((a, b) => a - b);
  const columns = Math.max(1, Math.min(floors.length, Math.floor(width / narrowest)));
  const panel = (width - GAP * (columns - 1)) / columns, title = floors.length > 1 ? TITLE : 0;
  const boxes = floors.map((floor) => bounds(home.rooms.filter((r) => r.floor === floor).flatMap((r) => r.corners)));
  const [wide, tall] = [(b) => b.right - b.left, (b) => b.bottom - b.top].map((side) => Math.max(...boxes.map(side)));
  const scale = Math.min((panel - 2 * PAD) / wide, Math.max(380, Math.min(560, 1.3 * panel)) / tall);
  const pitch = title + tall * scale + 2 * PAD + GAP / 2;
  const layout = { ...empty(), scale, height: pitch * Math.ceil(floors.length / columns) - GAP / 2 };
  floors.forEach((floor, k) => {
    const box = boxes[k], top = Math.floor(k / columns) * pitch;
    const left = (k % columns) * (panel + GAP) + (panel - (box.right - box.left) * scale) / 2;
    const project = (p) => p && [left + (p[0] - box.left) * scale, top + title + PAD + (box.bottom - p[1]) * scale];
    const place = (shape) => ({ ...shape, floor, corners: shape.corners?.map(project), at: project(shape.at) });
    if (title) layout.titles.push({ text: `Floor ${floor}`, at: [left, top + 14] });
    for (const room of home.rooms.filter((r) => r.floor === floor)) {
      layout.rooms.set(room.place, place(room));
      for (const piece of room.pieces) if (piece.corners) layout.pieces.set(piece.place, place(piece));
      for (const [to, at] of room.doors) if (at) layout.doors.push({ from: room.place, to, at: project(at) });
    }
  });
  return layout;
}

export function boxes(home, width, weight) {
  const columns = Math.max(1, Math.min(home.rooms.length, Math.floor(width / 300)));
  const wide = (width - 2 - 14 * (columns - 1)) / columns, inner = wide - 24;
  const across = Math.max(1, Math.round(inner / CHIP.width)), chip = (inner + CHIP.gap) / across - CHIP.gap;
  const layout = { ...empty(), schematic: true }, tops = Array(columns).fill(1);
  for (const room of home.rooms) {
    const kept = new Set(room.pieces.toSorted((a, b) => weight(b.place) - weight(a.place)).slice(0, MAX_CHIPS));
    const pieces = room.pieces.filter((piece) => kept.has(piece)), hidden = room.pieces.length - pieces.length;
    const column = tops.indexOf(Math.min(...tops)), [x, y] = [1 + column * (wide + 14), tops[column]];
    const height = 42 + Math.ceil(pieces.length / across) * (CHIP.height + CHIP.gap);
    const corners = rectangle(x, y, wide, height);
    layout.rooms.set(room.place, { ...room, hidden, floor: 0, corners, at: [x + wide - 22, y + 19] });
    pieces.forEach((piece, k) => {
      const left = x + 12 + (k % across) * (chip + CHIP.gap);
      const top = y + 37 + Math.floor(k / across) * (CHIP.height + CHIP.gap);
      const shape = { floor: 0, corners: rectangle(left, top, chip, CHIP.height), at: [left + 14, top + CHIP.height / 2] };
      layout.pieces.set(piece.place, { ...piece, ...shape });
    });
    tops[column] += height + 14;
  }
  return { ...layout, height: Math.max(...tops) - 12 };
}
