// The drafts that the browser keeps, to choose from.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { openHome } from "../draft.js";
import { go, state, update } from "../state.js";
import { areDraftsSafe, keptDraft } from "../storage.js";
import { count } from "../words.js";

const TITLE = /^(?:| *"|\{")name"?: *(?:"(.+?)"|'(.+?)'|(.+?)(?: +#.*)?$)/m;
const MAX_TITLE = 40;

function label({ text, time }) {
  const title = TITLE.exec(text)?.slice(1).find(Boolean) ?? "a home";
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  return `${title.slice(0, MAX_TITLE)}, ${when}`;
}

/** Another tab may have changed the draft since it was listed. */
const reopen = (draft) => openHome(keptDraft(draft.id) ?? draft);

export function draftChoice() {
  const { id, text } = state.draft;
  const drafts = state.kept.filter((draft) => draft.id !== id || keptDraft(id)?.text !== text);
  const change = ({ target }) => {
    const draft = drafts[target.value];
    target.value = "";
    reopen(draft);
  };
  return (
    drafts.length > 0 &&
    h(
      "select",
      { "aria-label": "Earlier drafts", change },
      h("option", { value: "" }, "Earlier drafts…"),
      drafts.map((draft, i) => h("option", { value: `${i}` }, label(draft))),
    )
  );
}

/** A new tab shows the served home, and must not look as if the work on another were gone. */
export function draftOffer() {
  const { text, past, future } = state.draft;
  const [latest, ...others] = state.kept;
  if (!latest || text !== null || past.length || future.length || state.isOfferClosed) return null;
  const more = others.length ? ` “Edit the home” lists ${count(others.length, "other")}.` : "";
  return h(
    "p",
    { id: "offer", class: "warning", role: "status" },
    `This browser has a draft: ${label(latest)}.${more} `,
    button("Open it", () => reopen(latest), { class: "link" }),
    " ",
    button("Not now", () => update({ isOfferClosed: true }), { class: "link" }),
  );
}

export function storageWarning() {
  return (
    !areDraftsSafe() &&
    h(
      "p",
      { id: "unsafe", class: "alert", role: "alert" },
      "This browser cannot keep your latest work: its storage is full or forbidden. ",
      "Download it, or delete a draft that you no longer need. ",
      state.question.view !== "edit" && button("Show me", () => go({ view: "edit" }), { class: "link" }),
    )
  );
}
