// The finds that this browser has reported, and telling the server of them. All tabs share them, so that one which
// still waits for the server outlasts its notice and its tab. A find has a `note` once the server has answered for it
// as it now stands.

import { ask, forget } from "../replies.js";
import { state, update } from "../state.js";
import { saveFind } from "../storage.js";

const KEY = "finds";
const KEPT = 24 * 60 * 60 * 1000; // milliseconds for which an answered find is kept

let finds = [];
let lastRead = null; // the stored text, which changes if another tab writes
let sending = null; // a report is not replaced before its answer, or the next might overtake it on the way

export const isAnswered = (find) => find.note !== undefined;

/** Oldest first. */
export function allFinds() {
  try {
    const text = localStorage.getItem(KEY);
    if (text !== lastRead) finds = JSON.parse(text) ?? [];
    lastRead = text;
  } catch {
    // Storage is forbidden, so the finds last as long as the page.
  }
  // The tab has a copy of its latest find. Version 0.2.0 kept only that, and its marks name no request.
  const own = state.find;
  if (own && !finds.some(({ id }) => id === own.id)) {
    finds = [...finds, { ...own, marks: own.marks.map((mark) => ({ request: own.request, ...mark })) }];
  }
  return finds.filter((find) => !isAnswered(find) || Date.now() - find.time < KEPT).sort((a, b) => a.time - b.time);
}

/** Store a new find, or another version of one. It becomes the tab's latest if it `isLatest`. */
export function keepFind(find, { isLatest = find.id === state.find?.id } = {}) {
  finds = [...allFinds().filter(({ id }) => id !== find.id), find];
  try {
    const text = JSON.stringify(finds);
    localStorage.setItem(KEY, text);
    lastRead = text;
  } catch {
    // It is forbidden, or full.
  }
  if (isLatest) saveFind(find);
  update(isLatest ? { find } : {});
}

function reportOf({ id, request, home, place, relation, time, isUndone = false }) {
  return { id, request, home, place, relation, when: time / 1000, is_undone: isUndone };
}

/** The request that tells the server of the oldest find that waits, if any does. */
export function askToRecord() {
  sending ??= allFinds().find((find) => !isAnswered(find));
  if (!sending) return null;
  const sent = sending;
  const settle = (outcome) => {
    sending = null;
    forget("found");
    forget("belief");
    const find = allFinds().find(({ id }) => id === sent.id) ?? sent;
    const isUnchanged = JSON.stringify(reportOf(find)) === JSON.stringify(reportOf(sent));
    keepFind({ ...find, ...(isUnchanged ? outcome : { note: undefined }) });
  };
  const refused = (message) => {
    const failure = sent.isUndone ? "It could not be taken back." : "It could not be stored.";
    settle({ note: `${failure} ${message}`, isRefused: true, isUndone: false, isClosed: false });
  };
  return ask("found", "page/found", reportOf(sent), {
    answered: ({ note }) => settle({ note, isRefused: false }),
    refused,
  });
}

addEventListener("storage", ({ key }) => {
  if (key !== KEY) return;
  forget("belief"); // the memory may have changed
  update({});
});
