// Three strategies look for the same hidden object, on one clock.

import { $, calm, count, html, nameOf, newest, pieceOf, request, showError } from "./common.js";
import { Plan } from "./plan.js";

const ABOUT = {
  greedy: "The place that is likeliest by itself",
  propagation: "The likeliest joint state of the scene graph",
  planner: "The least expected time, with travel",
};
const PLAYING = 9; // seconds that the longest search takes on screen
const run = newest();
let state, hiding, runs = [], lanes = [], frame, length = 0;

/** Offer the belief's places to hide the object in, and race. */
export function prepare(current) {
  state = current;
  const places = state.belief?.places ?? [];
  $("hiding").replaceChildren(...places.map((p) => html("option", {}, p.label.replaceAll("/", " › "))));
  for (const id of ["hiding", "shuffle", "play", "clock"]) $(id).disabled = !places.length;
  if (places.length) return shuffle();
  run(async () => [], show);
}

function shuffle() {
  const { places } = state.belief;
  let left = Math.random() * places.reduce((sum, place) => sum + place.probability, 0);
  $("hiding").selectedIndex = Math.max(0, places.findIndex((place) => (left -= place.probability) <= 0));
  start();
}

function start() {
  const { place, relation } = state.belief.places[$("hiding").selectedIndex];
  pause();
  runs = []; // they may be of another home
  $("lanes").setAttribute("aria-busy", true);
  const ask = () => request("page/race", { home: state.home, target: state.belief.target, place, relation });
  run(ask, (result) => show(result, place), (message) => (show([]), showError(message)));
}

function show(result, place) {
  [runs, hiding] = [result, place];
  if (runs.length) showError();
  $("clock").max = length = Math.ceil(Math.max(0, ...runs.map((r) => r.seconds)));
  $("clock").value = calm.matches ? length : 0;
  $("lanes").setAttribute("aria-busy", false);
  draw();
  calm.matches || !runs.length ? pause() : play();
}

export function draw() {
  const cards = runs.map(({ strategy }) =>
    html("article", { class: "card lane", "data-strategy": strategy },
      html("div", { class: "heading" }, html("h2", {}, strategy), html("b", { class: "seconds" })),
      html("p", { class: "small" }, ABOUT[strategy]),
      html("span", { class: "bar" }, html("i")),
      html("p", { class: "doing" }),
      html("p", { class: "small tally" }),
      html("div", { class: "plan" }),
    ),
  );
  $("lanes").classList.toggle("abreast", state.shapes.geometry && runs.length > 0);
  $("lanes").replaceChildren(...(cards.length ? cards : [html("p", { class: "card" }, "Name an object above to hide it.")]));
  lanes = runs.map((episode, k) => {
    const plan = new Plan(cards[k].querySelector(".plan"), state.shapes, { chances: new Map([[pieceOf(hiding), 1]]), narrowest: 300 });
    let clock = 0, at = state.shapes.start;
    const steps = episode.trace.map((step) => {
      const paths = step.rooms ? plan.walk(at, step.place, step.rooms) : [];
      if (step.rooms) at = step.place;
      return { ...step, paths, from: clock, until: (clock += step.seconds) };
    });
    const robot = plan.badge(state.shapes.start, "", "robot");
    plan.badge(hiding, "★", "prize", plan.shapeOf(hiding).at);
    plan.label({ brief: true });
    return { episode, card: cards[k], plan, steps, robot };
  });
  seek(Number($("clock").value));
}

function seek(time) {
  $("time").textContent = `${Math.round(time)} s`;
  const best = Math.min(...runs.filter((r) => r.success).map((r) => r.seconds));
  for (const { episode, card, plan, steps, robot } of lanes) {
    let [x, y] = plan.standing(state.shapes.start);
    for (const { paths, from, until } of steps) {
      paths.forEach((path, k) => {
        const share = time >= until ? 1 : Math.max(0, Math.min(1, ((time - from) / (until - from)) * paths.length - k));
        path.style.strokeDashoffset = 1 - share;
        path.style.visibility = share ? "visible" : "hidden";
        if (share) ({ x, y } = path.getPointAtLength(share * path.getTotalLength()));
      });
    }
    robot.setAttribute("transform", `translate(${x} ${y})`);
    const past = steps.filter((step) => step.until <= time + 1e-6), now = steps[past.length];
    const [looks, opens] = ["look", "open"].map((action) => past.filter((step) => step.action === action));
    const looked = new Set(looks.map((step) => pieceOf(step.place)));
    for (const [place, shape] of plan.shapes) shape.classList.toggle("looked", looked.has(place));
    const ending = episode.success ? `Found it${episode.seconds === best ? " first" : ""}` : `Gave up: ${episode.outcome}`;
    const verb = now && { go: "Going to", open: "Opening", look: "Looking at" }[now.action];
    const seconds = Math.min(time, episode.seconds);
    card.classList.toggle("won", !now && episode.success && episode.seconds === best);
    card.querySelector(".doing").textContent = now ? `${verb} ${nameOf(now.place)}` : ending;
    card.querySelector(".seconds").textContent = `${Math.round(seconds)} s`;
    card.querySelector(".bar i").style.width = `${(100 * seconds) / (length || 1)}%`;
    card.querySelector(".tally").textContent = `${count(looks.length, "look")}, ${count(opens.length, "open")}${now ? "" : `, ${episode.metres.toFixed(0)} m`}`;
  }
}

export function pause() {
  cancelAnimationFrame(frame);
  frame = null;
  $("play").textContent = "Play";
}

function play() {
  const from = Number($("clock").value) % (length || 1), began = performance.now();
  const tick = () => {
    const time = Math.min(length, from + ((performance.now() - began) / 1000) * Math.max(10, length / PLAYING));
    $("clock").value = time;
    seek(time);
    time < length ? (frame = requestAnimationFrame(tick)) : pause();
  };
  $("play").textContent = "Pause";
  tick();
}

$("hiding").addEventListener("change", start);
$("shuffle").addEventListener("click", shuffle);
$("play").addEventListener("click", () => (frame ? pause() : play()));
$("clock").addEventListener("input", () => (pause(), seek(Number($("clock").value))));
