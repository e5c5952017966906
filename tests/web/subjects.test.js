// Races, comparisons and other tools' histories.

import assert from "node:assert/strict";
import { test } from "node:test";

import { follow, press, shows, showsStatus } from "./support/page.js";
import { writeAndStop } from "./support/replies.js";
import { setScene } from "./support/scene.js";
import { playRace, writeClaudeHistory } from "./support/subjects.js";

test("a race has a lane for each branch, and marks the winner", async (t) => {
  const scene = await setScene(t);
  const race = await playRace(scene.sandbox, "Write the right file.");
  const page = await scene.openDashboard();

  await follow(page, race);

  await shows(page, "#lane-1 .status", /^not done/);
  await shows(page, "#lane-2", "winner");
  assert.equal(await page.locator(".lane").count(), 2);
  assert.equal(await page.locator(".lane.won").count(), 1);

  await page.locator("#lane-2").getByRole("link", { name: "Open" }).click();
  await shows(page, "#entry-1", "right.txt");
  await showsStatus(page, "done");
});

test("two runs that are ticked can be compared", async (t) => {
  const scene = await setScene(t);
  const first = await scene.sandbox.play("Write one.", writeAndStop("a.txt"));
  const second = await scene.sandbox.play("Write another.", writeAndStop("b.txt"));
  const page = await scene.openDashboard();

  await page.getByLabel(`Compare ${first}`).check();
  await page.getByLabel(`Compare ${second}`).check();
  await press(page, "Compare the two ticked runs");

  await shows(page, "h1", `${second} beside ${first}`);
  await shows(page, ".sides tr", /b\.txt.*a\.txt/);

  await follow(page, "Swap sides");
  await shows(page, "h1", `${first} beside ${second}`);
  await shows(page, ".card", "This is b.txt.");
});

test("a conversation of Claude Code is listed, and opens as a run", async (t) => {
  const scene = await setScene(t);
  writeClaudeHistory(scene.sandbox, { asked: "Why is it slow?", answered: "It sorts twice." });
  const page = await scene.openDashboard();

  await follow(page, "Other agents");
  await shows(page, ".row", /claude/i);
  await follow(page, "Why is it slow?");

  await shows(page, ".panel", "It sorts twice.");
});
