// The whole page, drawn from the state.

import { gather } from "./asking.js";
import { button, focusSoon, submitting } from "./controls.js";
import { h, patch } from "./dom.js";
import { keepLoadedDraft, openHome } from "./draft.js";
import { draftOffer, storageWarning } from "./edit/drafts.js";
import { editView } from "./edit/view.js";
import { raceView } from "./race.js";
import { OTHER_HOME, retry } from "./replies.js";
import { requestBox } from "./search/request.js";
import { searchView } from "./search/view.js";
import { drawWith, go, state, update } from "./state.js";
import { saveToken } from "./storage.js";
import { count } from "./words.js";

const VIEWS = {
  search: { title: "Search", draw: searchView },
  compare: { title: "Compare", draw: raceView },
  edit: { title: "Edit the home", draw: editView },
};

function header({ home }) {
  const tabs = Object.entries(VIEWS).map(([view, { title }]) =>
    button(title, () => go({ view }), { "aria-pressed": view === state.question.view }),
  );
  return h(
    "header",
    {},
    h("img", { src: "static/icon.svg", alt: "", width: 28, height: 28 }),
    h("h1", {}, "scenegraph-search"),
    h(
      "p",
      { class: "home" },
      h("span", { id: "home-name" }, home?.shapes.name),
      state.draft.text !== null && h("span", { class: "tag" }, "your draft"),
    ),
    h("nav", { class: "tabs", "aria-label": "Views" }, tabs),
  );
}

function unlock() {
  const submit = submitting((form) => {
    const token = form.elements.token.value.replace(/[^!-~]/g, "");
    saveToken(token);
    update({ token });
    retry();
    focusSoon("request");
  });
  return h(
    "form",
    { id: "unlock", class: "card", submit },
    h("label", { for: "token" }, "This server needs its token"),
    h("input", { id: "token", type: "password", autocomplete: "off", required: true, mount: (box) => box.focus() }),
    h("button", { class: "primary" }, "Unlock"),
  );
}

function alert(trouble) {
  if (trouble.status === 401)
    return state.token && h("p", { class: "alert", role: "alert" }, "That is not the server’s token.");
  return h(
    "p",
    { class: "alert", role: "alert" },
    trouble.message,
    trouble.mayPass && [" The page keeps trying. ", button("Try now", retry, { class: "link" })],
  );
}

/** Outside the editor, say when the answers are not about the draft as it stands. */
function draftWarning({ verdict, isCurrent }) {
  if (state.question.view === "edit" || state.draft.text === null) return null;
  if (!verdict || (verdict.ok && !isCurrent))
    return h("p", { class: "warning" }, "Your latest edits await the server.");
  if (verdict.ok) return null;
  const source = state.draft.valid === null ? "the served home" : "its last valid version";
  return h(
    "p",
    { class: "warning", role: "status" },
    `Your draft has ${count(verdict.problems.length, "problem")}, so the answers are about ${source}. `,
    button("Show me", () => go({ view: "edit" }), { class: "link" }),
    " ",
    button("Use the served home", () => openHome(), { class: "link" }),
  );
}

function page() {
  const known = gather();
  const trouble = known.replies.find((reply) => reply.trouble && reply.trouble.status !== OTHER_HOME)?.trouble;
  const { view, request } = state.question;
  document.title = [view !== "edit" && request.trim(), VIEWS[view].title, "scenegraph-search"]
    .filter(Boolean)
    .join(" · ");
  return [
    header(known),
    h(
      "main",
      { "data-view": view, "aria-busy": known.replies.some((reply) => !(reply.value || reply.trouble)) },
      view !== "edit" && requestBox(known),
      trouble?.status === 401 && unlock(),
      trouble && alert(trouble),
      storageWarning(),
      draftOffer(),
      draftWarning(known),
      VIEWS[view].draw({ ...known, trouble }),
    ),
  ];
}

/** If the element that has the focus goes, the title of its card takes the focus. */
function draw() {
  const card = document.activeElement?.closest("section[id]");
  patch(document.body, page());
  if (card && document.activeElement === document.body) focusSoon(`${card.id}-title`);
}

keepLoadedDraft();
drawWith(draw);
