// Changes to the draft. Typing and drawing change one text, and share one history.
// Each home has an id, under which the browser keeps its draft. The history may lead from one home to another.

import { lastValue } from "./replies.js";
import { followPaths, state, update, updateEditor } from "./state.js";
import { deleteDraft, isSameWork, keepDraft, keptDraft, keptDrafts, newId, saveTab, watchDrafts } from "./storage.js";
import { isSameSlot, isWithin } from "./words.js";

const TYPING_PAUSE = 1000; // milliseconds, after which more typing is another step to undo
const MAX_HISTORY = 1_500_000; // characters
let typedAt = 0;

/** A draft as the browser keeps it. */
const workOf = ({ id, text, map, maps, edits, isStepBack }) => ({
  id,
  text,
  map: maps[map] ?? null,
  edits,
  isStepBack,
});

/** The draft for its history, before a step within its home or to another. Waiting edits stay with their home. */
function versionBefore({ isOtherHome }) {
  const { id, text, map, edits, isBorrowed } = state.draft;
  return isOtherHome ? { id, text, map, edits, isOtherHome } : { text: isBorrowed ? null : text, map };
}

function show(draft) {
  saveTab(draft);
  update({ draft });
}

/** Show a draft, and have the browser keep it in the place of its `basis`. */
function keep(draft, basis) {
  const id = draft.text === null ? draft.id : keepDraft(workOf(draft), basis && workOf(basis));
  const follow = (version) => (version.id === draft.id ? { ...version, id } : version);
  show({ ...draft, id, past: draft.past.map(follow), future: draft.future.map(follow) });
  if (id !== draft.id) update({ kept: keptDrafts() });
}

/** Change the present home. The served one is only borrowed for as long as edits wait. */
function change(changes) {
  const old = state.draft;
  const draft = { ...old, undone: null, isStepBack: false, ...changes };
  const kept = keptDraft(old.id);
  if (draft.isBorrowed && !draft.edits.length) {
    if (kept && isSameWork(kept, workOf(old))) deleteDraft(old.id); // nothing came of the edits
    show({ ...draft, text: null, valid: null, isBorrowed: false });
    update({ kept: keptDrafts() });
  } else {
    keep(draft, old.undone ?? old);
  }
}

/** The history, after a step from a version. */
function stepFrom(version) {
  const past = [...state.draft.past, version];
  let size = past.reduce((sum, { text }) => sum + (text?.length ?? 0), 0);
  while (size > MAX_HISTORY && past.length > 1) size -= past.shift().text?.length ?? 0;
  typedAt = 0;
  return { past, future: [] };
}

/** Make a change as a step that can be undone. */
function step(changes) {
  change({ ...changes, isBorrowed: false, ...stepFrom(versionBefore({ isOtherHome: false })) });
}

/** Go to a version of another home. What the browser has of either home stays as it is. */
function visit({ id, text, map, edits }, rest) {
  const draft = { ...state.draft, valid: null, isBorrowed: false, undone: null, id, text, map, edits, ...rest };
  if (keptDraft(draft.id)) show(draft);
  else keep(draft);
  update({ kept: keptDrafts(), typedNames: [] });
  updateEditor({ tool: "select", selected: null, floor: null, camera: null, drag: null, files: [], notice: null });
}

/** After a reload, the browser may lack the tab's draft, if it was full. */
export function keepLoadedDraft() {
  if (state.draft.text !== null && !(state.draft.isStored && keptDraft(state.draft.id))) keep(state.draft);
}

// A duplicate of this tab has its history. If that is undone there, the work that this tab shows must not go with it.
watchDrafts((before, after) => {
  const isMine = before?.id === state.draft.id && isSameWork(before, workOf(state.draft));
  if (isMine && after?.isStepBack) keep(state.draft);
  update({ kept: keptDrafts() });
});

export const isTypingDraft = () => typedAt > 0;

export function typeText(text) {
  const isKeystroke = Math.abs(text.length - state.draft.text?.length) <= 1;
  if (isKeystroke && Date.now() - typedAt < TYPING_PAUSE) change({ text, isBorrowed: false });
  else step({ text });
  typedAt = Date.now();
}

export function setText(text) {
  step({ text });
}

/** The fields of a draft that has this map. */
function withMap(picture) {
  const { maps } = state.draft;
  if (!picture) return { map: null };
  const known = maps.findIndex((other) => JSON.stringify(other) === JSON.stringify(picture));
  return known < 0 ? { maps: [...maps, picture], map: maps.length } : { map: known };
}

export function addMap(picture) {
  step(withMap(picture));
  updateEditor({ files: [], camera: null });
}

/** Go to a draft that the browser keeps, to a new one, or without any to the served home. */
export function openHome({ id = newId(), text = null, map, edits = [] } = {}) {
  visit({ id, text, edits }, { ...withMap(map), ...stepFrom(versionBefore({ isOtherHome: true })) });
}

/** Undo brings it back. */
export function discardDraft() {
  const kept = keptDraft(state.draft.id);
  if (kept && isSameWork(kept, workOf(state.draft))) deleteDraft(kept.id); // any other is another tab's work
  openHome();
}

export function noteValid(text) {
  show({ ...state.draft, valid: text });
}

export function undo() {
  const { past, future, edits } = state.draft;
  const version = past.at(-1);
  if (edits.length) change({ edits: edits.slice(0, -1) });
  else if (version) jump(version, { past: past.slice(0, -1), future: [versionBefore(version), ...future] }, true);
  afterJump();
}

export function redo() {
  const { past, future } = state.draft;
  const [version, ...rest] = future;
  if (version) jump(version, { past: [...past, versionBefore(version)], future: rest });
  afterJump();
}

function jump(version, history, isStepBack = false) {
  if (version.isOtherHome) return visit(version, history);
  const { text, map, maps, edits } = state.draft;
  const undone = version.text === null ? { text, map, maps, edits } : null;
  change({ text: version.text, map: version.map, undone, isStepBack, ...history });
}

function afterJump() {
  typedAt = 0;
  update({ kept: keptDrafts() });
  updateEditor({ drag: null, keeper: null, notice: null });
}

/**
 * Ask for a change in the drawing. The server makes them in order, each in the text that the last one left.
 * The edits keep the text that they are meant for, as the server may come back with another home.
 */
export function edit(wanted) {
  const { text, edits } = state.draft;
  const borrowed = text === null && { text: lastValue("start").text, isBorrowed: true };
  typedAt = 0;
  change({ edits: [...edits, wanted], future: [], ...borrowed });
  updateEditor({ notice: null });
}

export function finishEdit({ text, place }) {
  const [done, ...edits] = state.draft.edits;
  const hasMoved = done.edit === "rename" || done.edit === "arrange";
  const follow = (path) =>
    hasMoved && path && isWithin(path, done.place) ? place + path.slice(done.place.length) : path;
  const rest = edits.map((next) => ({ ...next, place: follow(next.place), other: follow(next.other) }));
  if (text === state.draft.text) change({ edits: rest });
  else step({ text, edits: rest });
  followPaths(follow);
  if (["draw", "split", "merge", "remove"].includes(done.edit)) updateEditor({ selected: place });
}

export const typedNames = (slot) => state.typedNames.find((box) => isSameSlot(box, slot))?.text ?? "";

export function typeNames(slot, text) {
  update({ typedNames: [...state.typedNames.filter((box) => !isSameSlot(box, slot)), { ...slot, text }] });
}

/** Names that could not be added go back into their box, to be mended there. */
export function refuseEdit(message) {
  const [{ names, place, relation }, ...edits] = state.draft.edits;
  const slot = { place, relation };
  if (names && relation) typeNames(slot, [...names, typedNames(slot)].filter(Boolean).join(", "));
  change({ edits });
  updateEditor({ drag: null, notice: message });
}
