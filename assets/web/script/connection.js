// The one stream of this tab, on which the server sends the page again whenever it differs.

import { showOffline, showLocked, showPage } from "./screen.js";
import { fetchWithToken, forgetToken } from "./token.js";

const RETRY_MS = 500;

let current = new AbortController();

/** Listens for the page at the tab's address, and no longer for any other. */
export async function connect() {
  disconnect();
  current = new AbortController();
  const { signal } = current;
  const path = location.pathname === "/" ? "" : location.pathname;
  const address = `/api/pages${path}${location.search}`;

  while (!signal.aborted) {
    try {
      const response = await fetchWithToken(address, { signal });
      if (response.status === 401) {
        forgetToken();
        showLocked();
        return;
      }
      if (response.ok && response.body) {
        await showEachPage(response.body, signal);
      }
    } catch {
      // The connection is lost, or it was we who closed it.
    }
    if (!signal.aborted) {
      showOffline();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export function disconnect() {
  current.abort();
}

/**
 * @param {string} address
 * @param {{ replacing?: boolean }} [how] With `replacing`, Back does not lead to the present one.
 */
export function navigate(address, { replacing = false } = {}) {
  if (replacing) {
    history.replaceState(null, "", address);
  } else {
    history.pushState(null, "", address);
  }
  connect();
}

/**
 * Each line is a whole page, so of several that have come at once only the last counts.
 * @param {ReadableStream<BufferSource>} body
 * @param {AbortSignal} signal
 */
async function showEachPage(body, signal) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read();
    if (done || signal.aborted) {
      return;
    }
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop() ?? "";
    const latest = lines.pop();
    if (latest) {
      showPage(JSON.parse(latest));
    }
  }
}
