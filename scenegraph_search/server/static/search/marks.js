// Marking places as searched. Each mark has the `request` under which it was made, and so belongs to that thing.

import { guarded, singly } from "../controls.js";
import { go, state, update } from "../state.js";
import { isSameSlot, slotWords } from "../words.js";
import { holdStill } from "./steady.js";

/** The marks that count for the present request. Those for other things wait, until these are asked for again. */
export function marksOf(belief) {
  const { marks, request } = state.question;
  return belief ? marks.filter((mark) => mark.request === request || belief.markedFor.includes(mark.request)) : [];
}

export function addMarks(added) {
  const { marks, request } = state.question;
  const owned = marks.map((mark) => ({ ...mark, request: mark.request || request })); // an address may name no thing
  const isNew = (mark) => !owned.some((other) => isSameSlot(other, mark) && other.request === mark.request);
  go({ marks: [...owned, ...added.filter(isNew)] });
}

export function removeMarks(removed) {
  go({ marks: state.question.marks.filter((mark) => !removed.includes(mark)) });
}

export const marksAt = (belief, slot) => marksOf(belief).filter((mark) => isSameSlot(mark, slot));

/** A button that marks a slot, or takes its mark back. It waits while the list is out of date. */
export function markButton({ belief, shownBelief }, slot, label = "Not here") {
  const { place, relation = null } = slot;
  const marks = marksAt(shownBelief, slot);
  const toggle = singly((event) => {
    holdStill(event.currentTarget);
    if (marks.length) removeMarks(marks);
    else addMarks([{ place, relation, request: state.question.request }]);
  });
  const words = marks.length ? "Undo" : label;
  return guarded(words, Boolean(belief), toggle, { "aria-label": `${words}: ${slotWords(slot, belief?.bareRooms)}` });
}

/** Handlers that light a place on the plan while its element is pointed at. */
export function pointing(place) {
  const light = () => update({ lit: place });
  const dim = () => setTimeout(() => state.lit === place && update({ lit: null }));
  return { mouseenter: light, mouseleave: dim, focusin: light, focusout: dim };
}
