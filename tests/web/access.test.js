// Who gets in, as a real browser decides it. The Rust tests have the plain HTTP refusals.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { addressOf, shows } from "./support/page.js";
import { PATIENCE_MS } from "./support/queue.js";
import { say } from "./support/replies.js";
import { setScene } from "./support/scene.js";

const run = promisify(execFile);

const GOAL = "A private goal.";

async function setSceneWithARun(t) {
  const scene = await setScene(t);
  await scene.sandbox.play(GOAL, [say("Nothing to do.")]);
  return scene;
}

/** Starts a dashboard with a `$BROWSER` that only passes on the address that it is given. */
async function startWithLauncher(scene) {
  const pipe = path.join(scene.sandbox.folder("launcher"), "address");
  await run("mkfifo", [pipe]);
  const script = `#!/bin/sh\nprintf %s "$1" >'${pipe}'\n`;
  const launcher = scene.sandbox.write("launcher/browser", script, { mode: 0o755 });

  const { server, token } = await scene.startDashboard([], { BROWSER: launcher });
  const { stdout: launched } = await run("cat", [pipe], { timeout: PATIENCE_MS });
  return { server, token, launched };
}

/** An empty page on another port, as a project's own development server would have. */
async function openNeighbour(scene) {
  const origin = await scene.serve((_request, response) => {
    response.writeHead(200, { "content-type": "text/html" }).end("<!DOCTYPE html><body>");
  });
  return scene.openTab(origin);
}

test("a tab without the token is locked, until it is given the whole address", async (t) => {
  const scene = await setSceneWithARun(t);
  const { origin, token } = await scene.startDashboard();

  const page = await scene.openTab(origin);
  await shows(page, "#locked", "This tab needs the dashboard's token");
  assert.ok(!(await page.content()).includes(GOAL));

  await page.goto(`${origin}/#${token}`);
  await shows(page, ".row", GOAL);
  assert.equal(addressOf(page), "/");
  assert.deepEqual(await scene.profile.cookies(), []);
});

test("the browser is launched with a code that is not the token, and works once", async (t) => {
  const scene = await setSceneWithARun(t);
  const { server, token, launched } = await startWithLauncher(scene);
  assert.ok(!launched.includes(token));

  const first = await scene.openTab(launched);
  await shows(first, ".row", GOAL);
  assert.equal(addressOf(first), "/");
  // It would share its token with the next tab.
  await first.close();

  const second = await scene.openTab(launched);
  await shows(second, "#locked, #offline");
  assert.ok(!(await second.content()).includes(GOAL));
  assert.match(await server.complaints(), /code came twice, so the dashboard has closed/);
});

test("a page on another port reads nothing, even if it knows the token", async (t) => {
  const scene = await setSceneWithARun(t);
  const { origin, token } = await scene.startDashboard();
  const neighbour = await openNeighbour(scene);
  const owner = await scene.openTab(`${origin}/#${token}`);
  const readRuns = async ({ address, headers }) => (await fetch(address, { headers })).text();
  const request = { address: `${origin}/api/runs`, headers: { authorization: `Bearer ${token}` } };

  assert.ok((await owner.evaluate(readRuns, request)).includes(GOAL));
  await assert.rejects(neighbour.evaluate(readRuns, request), /Failed to fetch/);
});

test("a page on another port can neither frame the dashboard nor lead to it", async (t) => {
  const scene = await setSceneWithARun(t);
  const { origin, token } = await scene.startDashboard();
  const address = `${origin}/#${token}`;
  const neighbour = await openNeighbour(scene);

  await neighbour.evaluate(async (src) => {
    const frame = Object.assign(document.createElement("iframe"), { src });
    document.body.append(frame);
    await new Promise((resolve) => frame.addEventListener("load", resolve));
  }, address);
  const [frame] = neighbour.mainFrame().childFrames();
  assert.equal(await frame.locator("#page").count(), 0);

  await neighbour.evaluate((to) => location.assign(to), address);
  await shows(neighbour, "body", "another page may not use the dashboard");
});
