// Requests to the server. Each name has one request at a time, so only the reply to the newest one can be seen.

import { state, update } from "./state.js";

const PATIENCE = 90_000; // milliseconds until a silent server is asked again
const FIRST_RETRY = 500;
const LAST_RETRY = 8000;
export const OTHER_HOME = 409; // the server has started again with another home, which the page then fetches
const latest = new Map();

/**
 * The reply to a request as far as it has come: `value`, or `trouble`, or neither while it is awaited.
 * `previous` is the last value under this name. A request is sent when it differs from the last, after `delay`.
 * Trouble that may pass is tried again, and any other is given to `refused`.
 */
export function ask(name, path, body, { delay = 0, answered, refused } = {}) {
  const json = JSON.stringify(body);
  const old = latest.get(name);
  if (old && old.json === json && !old.isForgotten) return old;
  cancel(old);
  const reply = { name, path, json, answered, refused, failures: 0, previous: old?.value ?? old?.previous };
  latest.set(name, reply);
  reply.timer = setTimeout(() => send(reply), delay);
  return reply;
}

export const lastValue = (name) => latest.get(name)?.value ?? latest.get(name)?.previous;

/** The next `ask` of this name goes to the server, whatever it says. */
export function forget(name) {
  const reply = latest.get(name);
  if (reply) reply.isForgotten = true;
  cancel(reply);
}

export function retry() {
  for (const reply of latest.values()) if (reply.trouble?.mayPass && !reply.isForgotten) send(reply);
}

function cancel(reply) {
  clearTimeout(reply?.timer);
  reply?.controller?.abort();
}

async function send(reply) {
  cancel(reply);
  const controller = new AbortController();
  reply.controller = controller;
  const { value, trouble } = await exchange(reply, controller.signal);
  if (controller.signal.aborted) return;
  reply.value = value;
  reply.trouble = trouble;
  if (!trouble) {
    reply.answered?.(value);
    if (reply.failures) retry(); // the server is back
  } else if (trouble.status === OTHER_HOME) {
    reply.isForgotten = true;
    forget("start");
  } else if (trouble.mayPass) {
    reply.timer = setTimeout(() => send(reply), Math.min(LAST_RETRY, FIRST_RETRY * 2 ** reply.failures++));
  } else {
    reply.refused?.(trouble.message);
  }
  update({});
}

async function exchange({ path, json }, signal) {
  const headers = { "Content-Type": "application/json" };
  if (state.token) headers.Authorization = `Bearer ${state.token}`;
  const either = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]);
  try {
    const response = await fetch(path, { method: json ? "POST" : "GET", headers, body: json, signal: either });
    const value = await response.json().catch(() => null);
    return response.ok && value ? { value } : { trouble: troubleOf(response.status, value?.error) };
  } catch {
    return { trouble: { message: "The server does not answer. Is it still running?", mayPass: true } };
  }
}

function troubleOf(status, message) {
  if (status === 413 && !message)
    return { status, message: "That is too large for the server, or for a proxy before it." };
  if (typeof message !== "string") {
    return { status, message: `The server’s reply cannot be read (status ${status}).`, mayPass: true };
  }
  return { status, message, mayPass: status >= 500 || status === 401 };
}

addEventListener("online", retry);
