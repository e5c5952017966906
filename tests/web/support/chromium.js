// The one Chromium that the tests of a file share. Each test has a profile of its own in it.

import { after } from "node:test";

import { chromium } from "playwright-core";

import { findOnPath } from "./programs.js";
import { PATIENCE_MS } from "./queue.js";

/** It would otherwise call its maker. No name is looked up, since the tests use none. */
const STAY_ON_THIS_MACHINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const browser = await chromium.launch({
  executablePath: process.env.SPINLOOP_TEST_CHROMIUM ?? findOnPath("chromium"),
  args: ["--disable-gpu", ...STAY_ON_THIS_MACHINE],
});
after(() => browser.close());

export async function newProfile(options) {
  const profile = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  profile.setDefaultTimeout(PATIENCE_MS);
  return profile;
}
