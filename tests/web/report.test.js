// The file that `export --format html` writes, opened from disk.

import assert from "node:assert/strict";
import { test } from "node:test";

import { follow, shows, showsStatus } from "./support/page.js";
import { gateOn, writeAndStop } from "./support/replies.js";
import { setScene } from "./support/scene.js";

function playRun(scene) {
  const replies = writeAndStop("a.txt", "b.txt");
  return scene.sandbox.play("Write two.", replies, { flags: gateOn("b.txt") });
}

function visibleSteps(page) {
  return page.locator(".panel:visible").evaluateAll((panels) => panels.map((it) => it.id));
}

test("a report shows the run, and asks for nothing but its own file", async (t) => {
  const scene = await setScene(t);
  const requested = [];
  scene.profile.on("request", (request) => requested.push(request.url()));

  const page = await scene.openReport(await playRun(scene));

  await shows(page, "h1", "Write two.");
  await showsStatus(page, "done");
  await shows(page, "#spend");
  assert.deepEqual(requested, [page.url()]);
});

test("a report moves between its steps and views, with scripts turned off", async (t) => {
  const scene = await setScene(t, { javaScriptEnabled: false });
  const page = await scene.openReport(await playRun(scene));
  assert.deepEqual(await visibleSteps(page), ["step-3"]);

  await page.locator("#entry-1").click();
  await shows(page, "#step-1 .diff", "This is a.txt.");
  assert.deepEqual(await visibleSteps(page), ["step-1"]);

  await follow(page, "The next step");
  await shows(page, "#step-2 .diff", "This is b.txt.");

  await follow(page, "Changes");
  await shows(page, "#whole-diff", "This is a.txt.");
  assert.deepEqual(await visibleSteps(page), []);

  await page.goBack();
  await page.reload();
  assert.deepEqual(await visibleSteps(page), ["step-2"]);
});
