// Talking to the server: signing in, errors in words, and views that keep themselves up to date.

import { ask } from "./dialog.js";
import { $, h, notify } from "./dom.js";

const LOGIN = "/api/login";
const TIMEOUT_MS = 8000;

/** An error whose message is fit to show. Its status is 0 when there was no answer. */
const failure = (status, message) => Object.assign(new Error(message), { status });

export async function request(path, options = {}) {
  const { method = "GET", body, patient = false } = options;
  const response = await fetch(path, {
    method,
    signal: patient ? null : AbortSignal.timeout(TIMEOUT_MS),
    body: body && JSON.stringify(body),
    headers: body && { "Content-Type": "application/json" },
  }).catch(() => {
    throw failure(0, "The server could not be reached. Check the connection and try again.");
  });
  if (response.ok) return response;
  if (response.status === 401 && path !== LOGIN && (await signIn())) return request(path, options);
  const { detail } = await response.json().catch(() => ({}));
  throw failure(response.status, detail?.[0]?.msg ?? detail ?? `The server answered ${response.status}.`);
}

let signingIn;

function signIn() {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  signingIn ??= ask({
    title: "Sign in",
    body: [
      h("p.quiet", null, "This server is private. Enter its ", h("code", null, "SAYBACK_TOKEN"), "."),
      h("label.stack", null, "Token", input),
    ],
    accept: "Sign in",
    work: () => request(LOGIN, { method: "POST", body: { token: input.value } }),
    explain: ({ status, message }) =>
      status === 401 ? "That is not the token. Check it, and try again." : message,
  }).finally(() => (signingIn = null));
  return signingIn;
}

/**
 * Fetch `path()` now and every `everyMs`, and `show` each answer. A lost connection is shown until it is back.
 * Returns a function that fetches again at once.
 */
export function watch(path, show, everyMs) {
  let timer;
  let latest = 0;
  let failing = false;
  async function refresh() {
    clearTimeout(timer);
    const mine = ++latest;
    const { answer, error } = await request(path())
      .then((response) => response.json())
      .then(
        (answer) => ({ answer }),
        (error) => ({ error }),
      );
    if (mine !== latest) return;
    if (error?.status >= 400 && error.status < 500) return notify("This cannot be shown", error.message);
    timer = setTimeout(refresh, everyMs);
    if (error) notify("Connection lost", "What you see may be out of date. Trying again…", "warn");
    if (!error && failing) notify();
    failing = Boolean(error);
    if (!error) show(answer);
  }
  refresh();
  return refresh;
}

$("#sign-out")?.addEventListener("click", () =>
  request("/api/logout", { method: "POST" }).then(() => location.reload()),
);
