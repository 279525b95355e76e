// What outlasts a reload. The browser keeps a draft for each home, and a tab keeps its own with its history.

const PREFIX = "draft:"; // each draft has a key of its own, so that tabs never write over each other's
const unstored = new Map(); // the drafts for which the browser had no space, by their ids

function read(area, key) {
  try {
    return JSON.parse(globalThis[area].getItem(key));
  } catch {
    return null; // storage is forbidden
  }
}

/** Returns whether it worked. Null removes the key. */
function write(area, key, value) {
  try {
    if (value === null) globalThis[area].removeItem(key);
    else globalThis[area].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false; // it is forbidden, or full
  }
}

function storedIds() {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));
  } catch {
    return [];
  }
}

export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
export const loadToken = () => read("sessionStorage", "token");
export const saveToken = (token) => write("sessionStorage", "token", token);
export const loadFind = () => read("sessionStorage", "find");
export const saveFind = (find) => write("sessionStorage", "find", find);

// A kept draft has its `id`, `text`, `map`, the `edits` that await the server, and the `time` of its last change.

export const keptDraft = (id) => unstored.get(id) ?? read("localStorage", PREFIX + id);
export const areDraftsSafe = () => unstored.size === 0;

/** The latest comes first. */
export function keptDrafts() {
  const drafts = [...new Set([...storedIds(), ...unstored.keys()])].map(keptDraft);
  return drafts.filter(Boolean).sort((one, other) => other.time - one.time);
}

export function isSameWork(one, other) {
  const rest = ({ map, edits }) => JSON.stringify([map, edits]);
  return one.text === other.text && rest(one) === rest(other);
}

/**
 * Keep a draft, and return its id. It replaces only the version that it was made from, its `basis`. If another tab has
 * changed that, it becomes a draft of its own. A home that is opened again is the draft that it already has.
 */
export function keepDraft(draft, basis) {
  const old = keptDraft(draft.id);
  const continues = old && basis && isSameWork(old, basis);
  const isFirstChange = basis && !old;
  const twin = !(continues || isFirstChange) && keptDrafts().find((other) => isSameWork(other, draft));
  if (twin) return twin.id;
  const id = old && !continues ? newId() : draft.id;
  unstored.set(id, { time: Date.now(), ...draft, id });
  flush();
  return id;
}

export function deleteDraft(id) {
  unstored.delete(id);
  write("localStorage", PREFIX + id, null);
  flush();
}

/** Call `changed` with a draft as it was and as it is, whenever another tab changes it. Either may be null. */
export function watchDrafts(changed) {
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    if (key === null || key.startsWith(PREFIX)) changed(JSON.parse(oldValue), JSON.parse(newValue));
  });
}

function flush() {
  for (const [id, draft] of unstored) if (write("localStorage", PREFIX + id, draft)) unstored.delete(id);
}

/** Version 0.2.0 kept its drafts in one list. That goes first, as there may be no space for them twice. */
function takeOverList() {
  const drafts = read("localStorage", "drafts");
  if (!Array.isArray(drafts)) return;
  write("localStorage", "drafts", null);
  for (const draft of drafts) keepDraft({ ...draft, edits: [] });
  if (unstored.size) write("localStorage", "drafts", [...unstored.values()]);
}

export const loadTab = () => read("sessionStorage", "draft");

/** If there is no space for all of a tab's draft, its history goes. An outdated one must not come back on a reload. */
export function saveTab(draft) {
  const whole = { ...draft, isStored: !unstored.has(draft.id) };
  const maps = draft.map === null ? [] : [draft.maps[draft.map]];
  const bare = { ...whole, valid: null, past: [], future: [], maps, map: maps.length ? 0 : null };
  [whole, bare, null].some((version) => write("sessionStorage", "draft", version));
}

takeOverList();
