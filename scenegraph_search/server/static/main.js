// The page's state, and what changes it. The address keeps the question, so that it can be shared.

import { $, afterPause, html, newest, pieceOf, request, showError } from "./common.js";
import { openEditor } from "./editor.js";
import * as race from "./race.js";
import { drawMap, drawRanking } from "./search.js";

const ROWS = 8, EXAMPLES = ["sunglasses", "batteries", "headphones", "tape measure"];
const address = new URLSearchParams(location.hash.slice(1)), run = newest();
const state = { home: undefined, shapes: null, belief: null, searched: address.getAll("searched"), rows: ROWS };
const view = () => document.body.dataset.view;
let editor;

function draw() {
  drawRanking(state, toggle);
  view() === "race" ? race.prepare(state) : drawMap(state, toggle);
}

const ask = afterPause(250, () => {
  if (!state.shapes) return;
  const [target, hint] = [$("target").value.trim(), $("hint").value.trim()], { home, searched } = state;
  const kept = [["target", target], ["hint", hint], ...searched.map((place) => ["searched", place])];
  history.replaceState(null, "", `#${new URLSearchParams(kept.filter(([, value]) => value))}`);
  const body = { home, target, searched, hints: hint ? [hint] : [], start: searched.length ? pieceOf(searched.at(-1)) : undefined };
  const show = (belief, message) => {
    state.belief = belief;
    showError(message);
    $("board").setAttribute("aria-busy", false);
    draw();
  };
  $("board").setAttribute("aria-busy", true);
  run(async () => (target ? request("page/belief", body) : null), show, (message) => show(null, message));
});

function toggle(place) {
  const { searched } = state;
  state.searched = searched.includes(place) ? searched.filter((other) => other !== place) : [...searched, place];
  ask.now();
}

function useHome(home, shapes) {
  if (state.shapes && home === state.home) return;
  if (state.shapes) state.searched = []; // an edit may have renamed them
  Object.assign(state, { home, shapes, belief: null });
  $("home-name").textContent = `${shapes.name}${home === undefined ? "" : " (edited)"}`;
  ask.now();
}

async function show(name) {
  document.body.dataset.view = name;
  for (const button of document.querySelectorAll("nav button")) button.setAttribute("aria-pressed", button.dataset.view === name);
  race.pause();
  if (!state.shapes) return;
  draw();
  if (name === "edit") await (editor ??= openEditor(useHome).catch((error) => ((editor = null), showError(error.message))));
}

function begin() {
  $("unlock").hidden = true;
  request("page/shapes", {}).then(
    (shapes) => (useHome(undefined, shapes), show(view())),
    (error) => showError(error.message),
  );
}

function forget() {
  Object.assign(state, { searched: [], rows: ROWS });
}

$("ask").addEventListener("submit", (event) => (event.preventDefault(), ask.now()));
$("target").addEventListener("input", () => (forget(), ask()));
$("hint").addEventListener("change", ask.now);
$("more").addEventListener("click", () => ((state.rows *= 3), drawRanking(state, toggle)));
$("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value.replace(/[^!-~]/g, ""));
  begin();
});
for (const button of document.querySelectorAll("nav button")) button.addEventListener("click", () => show(button.dataset.view));
for (const word of EXAMPLES) {
  $("examples").append(html("button", { click: () => (($("target").value = word), $("target").focus(), forget(), ask.now()) }, word));
}

let width = document.body.clientWidth;
new ResizeObserver(() => {
  if (width === document.body.clientWidth) return;
  width = document.body.clientWidth;
  if (state.shapes) requestAnimationFrame(() => (view() === "race" ? race.draw() : drawMap(state, toggle)));
}).observe(document.body);
addEventListener("hashchange", () => location.reload());

$("target").value = address.get("target") ?? "";
$("hint").value = address.get("hint") ?? "";
begin();
