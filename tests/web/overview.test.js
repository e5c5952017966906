// The list of all runs.

import assert from "node:assert/strict";
import { test } from "node:test";

import { addressOf, follow, hides, shows } from "./support/page.js";
import { call, gateOn, say, write, writeAndStop } from "./support/replies.js";
import { setScene } from "./support/scene.js";

/** One that is done in the project `billing`, and one that is not in `website`. */
async function openTwoRuns(t) {
  const scene = await setScene(t);
  const { sandbox } = scene;
  const done = await sandbox.play("Round the invoices.", writeAndStop("a.txt"), {
    flags: gateOn("a.txt"),
    folder: sandbox.folder("billing"),
  });
  const notDone = await sandbox.play("Move the docs.", writeAndStop("b.txt"), {
    folder: sandbox.folder("website"),
  });
  const page = await scene.openDashboard();
  await shows(page, "#tiles", "1 of 2");
  return { sandbox, page, done: `#run-${done}`, notDone: `#run-${notDone}` };
}

function listedGoals(page) {
  return page.locator(".row .goal").allInnerTexts();
}

test("an empty dashboard says how to start a run, and follows the first one", async (t) => {
  const scene = await setScene(t);
  const page = await scene.openDashboard();
  await shows(page, ".empty", "spinloop-tui run");

  const { model } = await scene.startLiveRun("Write a note.", gateOn("note.txt"));
  await shows(page, "#live", "Write a note.");

  await model.reply(write("note.txt"));
  await model.reply(say("It is written."));
  await shows(page, "#earlier .status", /^done/);
  await hides(page, "#live");
});

test("a run that needs a person comes first, and is counted in the title", async (t) => {
  const scene = await setScene(t);
  const { model } = await scene.startLiveRun("Pick a colour.");
  await model.reply(call("I cannot tell.", "ask_human", { question: "Which colour?" }));
  await scene.sandbox.play("A later run.", [say("Nothing to do.")], {
    folder: scene.sandbox.folder("other"),
  });

  const page = await scene.openDashboard();

  await shows(page, "#waiting", "Pick a colour.");
  assert.deepEqual(await listedGoals(page), ["Pick a colour.", "A later run."]);
  assert.match(await page.title(), /^\(1\) Runs/);
});

test("a search narrows the list as it is typed, and is in the address", async (t) => {
  const { page, notDone } = await openTwoRuns(t);

  await page.keyboard.press("/");
  await page.keyboard.type("invoices");
  await page.waitForURL("**/?q=invoices");
  await hides(page, notDone);
  assert.deepEqual(await listedGoals(page), ["Round the invoices."]);

  await page.keyboard.type(" of nobody");
  await shows(page, "#nothing", "No run fits that.");

  await follow(page, "Show all");
  await shows(page, notDone);
  assert.equal(await page.getByLabel("Search runs").inputValue(), "");
});

test("the filters choose by outcome and by project, and survive a reload", async (t) => {
  const { sandbox, page, done, notDone } = await openTwoRuns(t);

  await page.getByLabel("Outcome").selectOption("not-done");
  await hides(page, done);
  assert.equal(addressOf(page), "/?outcome=not-done");
  await page.reload();
  await shows(page, notDone);
  assert.deepEqual(await listedGoals(page), ["Move the docs."]);

  await page.getByLabel("Outcome").selectOption("");
  await page.locator("[name=project]").selectOption(sandbox.folder("billing"));
  await hides(page, notDone);
  assert.deepEqual(await listedGoals(page), ["Round the invoices."]);
});

test("a link that is followed straight after typing is not undone by the search", async (t) => {
  const { page } = await openTwoRuns(t);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  // The next page does not come, so the search field stays on the screen.
  await page.route("**/api/pages/histories", () => {});

  await page.getByLabel("Search runs").fill("invoices");
  await follow(page, "Other agents");
  await page.clock.runFor(1000);

  assert.equal(addressOf(page), "/histories");
});

test("the chosen theme is kept", async (t) => {
  const scene = await setScene(t, { colorScheme: "dark" });
  const page = await scene.openDashboard();
  const textColour = () => page.evaluate(() => getComputedStyle(document.body).color);
  await shows(page, ".empty", "No runs yet");
  const inTheDark = await textColour();

  await page.getByLabel("Switch between dark and light").click();
  await page.reload();

  await shows(page, ".empty", "No runs yet");
  assert.notEqual(await textColour(), inTheDark);
});
