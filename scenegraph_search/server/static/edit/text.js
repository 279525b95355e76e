// The home as text, with its problems at their lines.

import { button, card, guarded } from "../controls.js";
import { classes, h } from "../dom.js";
import { edit, setText, typeText } from "../draft.js";
import { state } from "../state.js";
import { count } from "../words.js";

export function textCard({ verdict, lastVerdict, trouble }, text) {
  const { problems = [], notes = [] } = lastVerdict ?? {};
  const isFresh = Boolean(verdict) && !state.draft.edits.length;
  const area = h("textarea", {
    id: "yaml",
    value: text,
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    "aria-labelledby": "text-title",
    "aria-describedby": "verdict",
    "aria-invalid": problems.length > 0,
    input: (event) => typeText(event.target.value),
    scroll: (event) => {
      event.target.previousSibling.scrollTop = event.target.scrollTop;
    },
  });
  return card(
    "text",
    "The home as YAML",
    h(
      "p",
      { id: "verdict", role: "status", class: classes({ valid: verdict?.ok, invalid: verdict?.ok === false }) },
      verdictWords(verdict, trouble),
    ),
    h("div", { class: "code" }, gutter(text, problems), area),
    h(
      "ul",
      { id: "problems" },
      problems.map((problem) => remark(problem, text, isFresh)),
    ),
    h(
      "ul",
      { id: "remarks" },
      notes.map((note) => remark(note, text, isFresh)),
    ),
  );
}

function verdictWords(verdict, trouble) {
  if (!verdict) return trouble ? "Not checked yet." : "Checking…";
  if (verdict.ok) return `Valid: ${count(verdict.rooms, "room")}, ${count(verdict.things, "thing")}.`;
  return `${count(verdict.problems.length, "problem")}.`;
}

function gutter(text, problems) {
  const faulty = new Set(problems.map(({ line }) => line));
  const parts = [""];
  text.split("\n").forEach((_, i) => {
    if (faulty.has(i + 1)) parts.push(h("mark", {}, `${i + 1}`), "\n");
    else parts[parts.length - 1] += `${i + 1}\n`;
  });
  return h("div", { id: "gutter", "aria-hidden": true }, parts);
}

/** A note is mended by an edit of its place, and a problem in the text. Neither is while it may be out of date. */
function remark({ line, message, wrong, meant, mend }, text, isFresh) {
  const at = wrong ? positionOf(wrong, text, line) : -1;
  const respell = () => setText(text.slice(0, at) + meant + text.slice(at + wrong.length));
  const accept = mend ? () => edit(mend) : at >= 0 && respell;
  const offer = `Did you mean “${meant}”?`;
  return h(
    "li",
    { class: line !== undefined && "invalid" },
    line > 0 && button(`Line ${line}`, () => goTo(line), { class: "link" }),
    ` ${message} `,
    meant && (accept ? guarded(offer, isFresh, accept, { class: "link" }) : offer),
  );
}

function lineStart(text, line) {
  return text
    .split("\n")
    .slice(0, Math.max(0, line - 1))
    .reduce((sum, each) => sum + each.length + 1, 0);
}

/** Where some words first stand as a whole key or value from a line on, outside comments and the title; or -1. */
function positionOf(words, text, line) {
  const escaped = words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const before = String.raw`(?<!(^|\s)#.*)(?<!\bname["']?: *["']?)(?<=(^|[[{,:]|- ) *["']?)`;
  const pattern = new RegExp(String.raw`${before}${escaped}(?=["']? *($|[\]},:#]))`, "gmu");
  pattern.lastIndex = lineStart(text, line);
  return pattern.exec(text)?.index ?? -1;
}

function goTo(line) {
  const area = document.getElementById("yaml");
  area.focus();
  area.setSelectionRange(lineStart(area.value, line), lineStart(area.value, line + 1) - 1);
  area.scrollTop = (line - 4) * Number.parseFloat(getComputedStyle(area).lineHeight);
}
