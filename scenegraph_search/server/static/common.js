// Elements, figures and requests. Text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(key, value);
    else if (key === "style") for (const entry of Object.entries(value)) node.style.setProperty(...entry);
    else node.setAttribute(key, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const percent = (p) => (p > 0 && p < 0.005 ? "<1%" : p > 0.995 && p < 1 - 1e-9 ? ">99%" : `${Math.round(100 * p)}%`);
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const nameOf = (place) => place.split("/").at(-1);
export const roomOf = (place) => place.split("/")[0];
export const pieceOf = (place) => place.split("/").slice(0, 2).join("/");
export const around = (place) => place.split("/").slice(0, -1).join(" › ");
export const calm = matchMedia("(prefers-reduced-motion: reduce)");

const RAMP = [[255, 243, 205], [254, 208, 120], [251, 150, 66], [232, 84, 44], [184, 28, 48]];

/** The colour of a chance, as a share of the largest. */
export function heat(share) {
  const at = Math.min(share, 1) ** 0.7 * (RAMP.length - 1);
  const i = Math.min(Math.floor(at), RAMP.length - 2);
  return `rgb(${RAMP[i].map((low, k) => Math.round(low + (RAMP[i + 1][k] - low) * (at - i)))})`;
}

export function showError(message = "") {
  $("error").textContent = message;
  $("error").hidden = !message;
}

export async function request(path, body) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const result = await response.json();
  if (response.ok) return result;
  if (response.status !== 401) throw new Error(result.error);
  $("unlock").hidden = false;
  $("token").focus();
  throw new Error(token ? "That is not the server’s token." : "");
}

/** A runner of jobs in which only the newest one's result or error is shown. */
export function newest() {
  let latest = 0;
  return async (job, show, fail = showError) => {
    const turn = ++latest;
    const [result, error] = await job().then((value) => [value], (reason) => [undefined, reason]);
    if (turn === latest) error ? fail(error.message) : show(result);
  };
}

/** Call `action` once the calls have paused. `now` calls it without the wait. */
export function afterPause(milliseconds, action) {
  let timer;
  const later = () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
  later.now = () => {
    clearTimeout(timer);
    return action();
  };
  return later;
}
