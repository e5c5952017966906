// Desktop notifications, for a person who has allowed them.
//
// They are asked for and not streamed, because they matter most while the tab is hidden, and a
// hidden tab holds no stream.

import { navigate } from "./connection.js";
import { part } from "./screen.js";
import { fetchWithToken } from "./token.js";

const INTERVAL_MS = 2000;

/** @typedef {{ key: string, title: string, body: string, address: string }} Notice */

/** @type {Set<string> | null} What was there at the first look is no news. */
let known = null;

export function startNotices() {
  if (!("Notification" in window)) {
    return;
  }
  const button = part("notify");
  button.hidden = Notification.permission !== "default";
  button.addEventListener("click", async () => {
    button.hidden = (await Notification.requestPermission()) !== "default";
  });
  look();
}

async function look() {
  if (Notification.permission === "granted") {
    // If the server is away, the next look will do.
    const response = await fetchWithToken("/api/notices").catch(() => null);
    announce(response?.ok ? await response.json().catch(() => null) : null);
  }
  setTimeout(look, INTERVAL_MS);
}

/** @param {Notice[] | null} notices */
function announce(notices) {
  if (!notices) {
    return;
  }
  for (const { key, title, body, address } of notices) {
    if (known && !known.has(key)) {
      // With the tag, several tabs show it only once.
      new Notification(title, { body, tag: key }).addEventListener("click", () => {
        focus();
        navigate(address);
      });
    }
  }
  known = new Set(notices.map((notice) => notice.key));
}
