// The belief as a plan, a ranking and a route.

import { $, around, count, heat, html, nameOf, percent, roomOf } from "./common.js";
import { Plan } from "./plan.js";

const STOPS = 6, ENOUGH = 0.95; // the route is shown this far
let plan;

/** The steps of a plan, gathered into one stop for each walk. */
function stopsOf(steps, start) {
  const stops = [];
  let seconds = 0;
  for (const step of steps) {
    const last = stops.at(-1);
    if (step.rooms && (stops.length === STOPS || last?.found >= ENOUGH)) break;
    if (step.rooms) stops.push({ from: last?.place ?? start, place: step.place, rooms: step.rooms, opens: 0, looks: 0 });
    else if (!last && step.action === "look") stops.push({ place: start, opens: 0, looks: 0 });
    seconds += step.seconds;
    const stop = stops.at(-1);
    if (!stop) continue;
    Object.assign(stop, { seconds, found: step.found });
    stop.opens += step.action === "open";
    stop.looks += step.action === "look";
  }
  return stops;
}

function pointing(place) {
  const [on, off] = [true, false].map((lit) => () => plan.highlight(place, lit));
  return { mouseenter: on, mouseleave: off, focusin: on, focusout: off };
}

export function drawMap({ shapes, belief, searched }, toggle) {
  const options = belief && { chances: new Map(belief.pieces), rooms: new Map(Object.entries(belief.rooms)), pick: toggle };
  plan = new Plan($("plan"), shapes, { ...options, searched });
  const start = belief?.start ?? shapes.start, stops = belief ? stopsOf(belief.route, start) : [];
  plan.badge(start, "S", "start");
  stops.forEach((stop, k) => {
    for (const path of stop.rooms ? plan.walk(stop.from, stop.place, stop.rooms) : []) path.style.setProperty("--turn", k);
    if (!plan.layout.schematic || stops.findIndex((other) => other.place === stop.place) === k) plan.badge(stop.place, `${k + 1}`);
  });
  plan.label();
  $("route").hidden = !stops.length;
  $("stops").replaceChildren(
    ...stops.map(({ place, seconds, found, opens, looks }, k) =>
      html("li", pointing(place),
        html("div", { class: "when" }, html("b", { class: "number" }, `${k + 1}`), html("i"), `${Math.round(seconds)} s`),
        html("strong", { title: place }, nameOf(place)),
        html("small", {}, place.includes("/") ? roomOf(place) : "the floor"),
        html("small", {}, [opens && count(opens, "open"), looks && count(looks, "look")].filter(Boolean).join(", ")),
        html("div", { class: "found" }, html("span", { class: "bar" }, html("i", { style: { width: `${100 * found}%` } })), percent(found)),
      ),
    ),
  );
}

export function drawRanking({ belief, searched, rows }, toggle) {
  const places = belief?.places.slice(0, rows) ?? [], most = places[0]?.probability;
  const focused = [...$("places").querySelectorAll("button")].indexOf(document.activeElement);
  const undoing = $("searched").contains(document.activeElement);
  $("places").replaceChildren(
    ...places.map(({ place, label, probability, reason }) =>
      html("li", { "data-place": place, ...pointing(place) },
        html("div", { class: "chance" },
          html("b", {}, percent(probability)),
          html("span", { class: "bar" }, html("i", { style: { width: `${(100 * probability) / most}%`, background: heat(probability / most) } })),
        ),
        html("div", { class: "what" },
          html("p", {}, label.slice(0, -place.length), html("strong", {}, nameOf(place)), " ", html("span", {}, around(place))),
          html("small", {}, reason),
        ),
        html("button", { "aria-label": `Not here: ${place}`, click: () => toggle(place) }, "Not here"),
      ),
    ),
  );
  $("searched").replaceChildren(
    ...searched.map((place) =>
      html("li", {}, html("button", { title: "Undo", "aria-label": `Undo the search of ${place}`, click: () => toggle(place) }, `searched ${place.replaceAll("/", " › ")}`)),
    ),
  );
  // The button that had the focus is gone: keep a keyboard's place in the list.
  const buttons = $("places").querySelectorAll("button");
  if (focused >= 0 || undoing) (buttons[Math.min(focused, buttons.length - 1)] ?? $("ranking-title")).focus({ preventScroll: true });

  const rest = belief ? 1 - belief.absent - places.reduce((sum, place) => sum + place.probability, 0) : 0;
  $("rest").textContent = belief ? `${rest > 1e-9 ? `Elsewhere ${percent(rest)} · ` : ""}Not in the home ${percent(belief.absent)}` : "";
  $("more").hidden = !belief || belief.places.length <= rows;
  $("welcome").hidden = Boolean(belief);
  $("understood").textContent = belief?.understood ?? "";
}
