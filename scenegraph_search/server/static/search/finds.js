// Reporting a find, and taking it back. A find is no part of the address, which must not write to a memory.

import { button, focusSoon, guarded, singly } from "../controls.js";
import { h } from "../dom.js";
import { state } from "../state.js";
import { newId } from "../storage.js";
import { isSameSlot, slotWords } from "../words.js";
import { addMarks, marksOf, removeMarks } from "./marks.js";
import { allFinds, isAnswered, keepFind } from "./records.js";

const CORRECTION = 60_000; // milliseconds, within which another find of the same thing replaces the last

/** The latest find of the thing that a belief is about, in whatever words it was asked for. */
function lastFindOf(belief) {
  const requests = [state.question.request, ...belief.foundAs];
  return allFinds().findLast((find) => find.home === belief.home && requests.includes(find.request));
}

/** A find ends the search, so it takes the thing's marks with it. */
function report(belief, { place, relation }, words) {
  const { request } = state.question;
  const { home, thing } = belief;
  const marks = marksOf(belief);
  const find = { id: newId(), request, thing, home, place, relation, words, marks, time: Date.now() };
  const last = lastFindOf(belief);
  if (last && !last.isUndone && find.time - last.time < CORRECTION) {
    find.id = last.id;
    find.marks = [...last.marks, ...marks];
    find.replaces = isSameSlot(last, find) ? last.replaces : last.words;
  } else if (last) {
    keepFind({ ...last, isClosed: true });
  }
  removeMarks(marks);
  keepFind(find, { isLatest: true });
  focusSoon("find");
}

/** Without a `belief` the list is out of date, and the button waits. */
export function foundButton(belief, slot) {
  const words = slotWords(slot, belief?.bareRooms);
  const click = singly(() => report(belief, slot, words));
  return guarded("Found it", Boolean(belief), click, { class: "found-it", "aria-label": `Found it: ${words}` });
}

/** What happened, and what the server has made of it. Nothing is said to be done before the server says so. */
function account(find) {
  const what = `“${find.thing ?? find.request.trim()}” ${find.words}`;
  const later = "when the server answers. This browser keeps trying whenever the page is open.";
  if (!find.isUndone) {
    const title = find.replaces ? `Found ${what}, and not ${find.replaces}.` : `Found ${what}.`;
    return [title, find.note ?? `It will be reported ${later}`];
  }
  if (isAnswered(find)) return [`The find of ${what} is taken back.`, find.note];
  return [`The find of ${what} may still be stored.`, `It will be erased ${later}`];
}

/** The notice of the present thing's find, or else of the tab's latest. */
export function findNotice(belief) {
  const latest = allFinds().find(({ id }) => id === state.find?.id);
  const find = [belief && lastFindOf(belief), latest].find((each) => each && !each.isClosed);
  if (!find) return null;
  const undo = () => {
    addMarks(find.marks);
    keepFind({ ...find, isUndone: true, note: undefined }, { isLatest: true });
    focusSoon("find");
  };
  const close = () => {
    keepFind({ ...find, isClosed: true });
    focusSoon("request");
  };
  const reveal = (notice) => queueMicrotask(() => notice.scrollIntoView({ block: "nearest" }));
  const kind = isAnswered(find) && !find.isRefused ? "success" : "warning";
  const [title, outcome] = account(find);
  return h(
    "p",
    { id: "find", key: find.time, class: kind, role: "status", tabindex: -1, mount: reveal },
    h("b", {}, `${title} `),
    `${outcome} `,
    !find.isUndone && button("Undo", singly(undo), { class: "link" }),
    " ",
    button("Close", singly(close), { class: "link" }),
  );
}
