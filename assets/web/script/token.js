// The token that every request for data needs.
//
// It is kept in `sessionStorage`, which belongs to this tab and to this very port. A cookie would
// also be sent to every other server on this machine.

const KEY = "token";
const CODE_PREFIX = "code-";
/** How long a new tab waits for an open one to share its token. */
const PATIENCE_MS = 500;

/** Only pages of this origin can listen here. */
const otherTabs = new BroadcastChannel(KEY);
otherTabs.addEventListener("message", ({ data }) => {
  const token = sessionStorage.getItem(KEY);
  if (data.wanted && token) {
    otherTabs.postMessage({ token });
  }
});

/** Takes it from the address, or else from a tab that has it. */
export async function findToken() {
  const fragment = location.hash.slice(1);
  if (fragment) {
    // It must not stay on the screen, or be copied along with a step's address.
    history.replaceState(null, "", location.pathname + location.search);
    keep(fragment.startsWith(CODE_PREFIX) ? await redeem(fragment) : fragment);
  }
  if (!sessionStorage.getItem(KEY)) {
    keep(await askOtherTabs());
  }
}

/** For one that the server has refused, since it has been started again. */
export function forgetToken() {
  sessionStorage.removeItem(KEY);
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
export function fetchWithToken(path, options = {}) {
  const authorization = `Bearer ${sessionStorage.getItem(KEY)}`;
  return fetch(path, { ...options, headers: { ...options.headers, authorization } });
}

/** @param {string | null} token */
function keep(token) {
  // Anything else is no token, and might not even be allowed in a header.
  if (token && /^[0-9a-f]+$/.test(token)) {
    sessionStorage.setItem(KEY, token);
  }
}

/**
 * @param {string} fragment
 * @returns {Promise<string | null>}
 */
async function redeem(fragment) {
  const response = await fetch("/token", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ code: fragment.slice(CODE_PREFIX.length) }),
  }).catch(() => null);
  return response?.ok ? (await response.json()).token : null;
}

/** @returns {Promise<string | null>} */
function askOtherTabs() {
  return new Promise((resolve) => {
    otherTabs.onmessage = ({ data }) => data.token && resolve(data.token);
    otherTabs.postMessage({ wanted: true });
    setTimeout(() => resolve(null), PATIENCE_MS);
  });
}
