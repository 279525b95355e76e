// The home as text, with its problems at their lines. Edits travel with each request, and are stored nowhere.

import { $, afterPause, count, html, newest, request } from "./common.js";

const area = $("yaml"), run = newest();
let original, faulty = new Set();

function numberLines() {
  const lines = area.value.split("\n").length, parts = [];
  let plain = "";
  for (let line = 1; line <= lines; line++) {
    if (faulty.has(line)) parts.push(plain, html("mark", {}, `${line}`));
    plain = faulty.has(line) ? "\n" : `${plain}${line}\n`;
  }
  $("gutter").replaceChildren(...parts, plain);
  $("gutter").scrollTop = area.scrollTop;
}

function goTo(line) {
  const lines = area.value.split("\n"), start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  area.scrollTop = (line - 4) * parseFloat(getComputedStyle(area).lineHeight);
}

function report({ ok, problems, notes = [], rooms, things }) {
  faulty = new Set(problems.map((problem) => problem.line));
  numberLines();
  area.setAttribute("aria-invalid", !ok);
  $("verdict").className = ok ? "valid" : "invalid";
  $("verdict").textContent = ok
    ? `Valid: ${count(rooms, "room")}, ${count(things, "thing")}.`
    : `${count(problems.length, "problem")}. The plan shows the last valid home.`;
  $("problems").replaceChildren(
    ...problems.map(({ line, message }) =>
      html("li", { class: "invalid" }, line && html("button", { class: "link", click: () => goTo(line) }, `Line ${line}`), ` ${message}`),
    ),
    ...notes.map((note) => html("li", {}, `Note: ${note}`)),
  );
}

/** `use` is given each valid text, or nothing for the served home, and its shapes. */
export async function openEditor(use) {
  const served = await request("page/text");
  area.value = served.text;
  original = area.value;
  $("no-map").hidden = !served.has_map;
  const check = afterPause(350, () => {
    const home = area.value === original ? undefined : area.value;
    const ask = async () => {
      const verdict = await request("check", { home });
      return [verdict, verdict.ok && (await request("page/shapes", { home }))];
    };
    const show = ([verdict, shapes]) => (report(verdict), shapes && use(home, shapes));
    return run(ask, show, (message) => report({ ok: false, problems: [{ line: 0, message }] }));
  });
  area.addEventListener("input", () => (numberLines(), check()));
  area.addEventListener("scroll", () => ($("gutter").scrollTop = area.scrollTop));
  $("revert").addEventListener("click", () => ((area.value = original), check.now()));
  $("download").addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([area.value], { type: "application/yaml" }));
    html("a", { href, download: "home.yaml" }).click();
    URL.revokeObjectURL(href);
  });
  addEventListener("beforeunload", (event) => area.value !== original && event.preventDefault());
  await check.now();
}
