// A run's page: its steps, its changes, its charts and its log.

import assert from "node:assert/strict";
import { test } from "node:test";

import { addressOf, follow, hides, shows, showsStatus } from "./support/page.js";
import { call, say, write, writeAndStop } from "./support/replies.js";
import { setScene } from "./support/scene.js";

async function openStoredRun(t, rest) {
  const scene = await setScene(t);
  const id = await scene.sandbox.play("Write three.", writeAndStop("a.txt", "b.txt", "c.txt"));
  const page = await scene.openDashboard(`/runs/${id}${rest}`);
  return { scene, id, page };
}

/** A step whose log is higher than the window. */
function longStep(name) {
  const thought = `A line about ${name}.\n`.repeat(80);
  return call(thought, "write_file", { path: name, content: name });
}

test("a live run changes on its page, and what is half typed stays", async (t) => {
  const scene = await setScene(t);
  const { id, model } = await scene.startLiveRun("Write notes.");
  const page = await scene.openDashboard(`/runs/${id}`, ["--control"]);
  await page.locator("#message summary").click();
  await page.getByLabel("A message for the model").click();
  await page.keyboard.type("Keep it sh");

  await model.reply(write("first.txt"));
  await shows(page, "#entry-1", "first.txt");
  await shows(page, "#spend .amount", "$0.10");
  await page.keyboard.type("ort.");

  assert.equal(await page.getByLabel("A message for the model").inputValue(), "Keep it short.");
});

test("a step that was chosen stays while the run goes on, until f follows again", async (t) => {
  const scene = await setScene(t);
  const { id, model } = await scene.startLiveRun("Write notes.");
  await model.reply(write("first.txt"));
  await model.isAsked();
  const page = await scene.openDashboard(`/runs/${id}/steps/1`);
  await shows(page, "#step-1");

  await model.reply(write("second.txt"));
  await shows(page, "#entry-2", "second.txt");
  await shows(page, "#step-1", "first.txt");

  await page.keyboard.press("f");
  await shows(page, ".panel .moves", "following");
  assert.equal(addressOf(page), `/runs/${id}`);
});

test("a step opens by its address, with its thought and its diff", async (t) => {
  const { id, page } = await openStoredRun(t, "/steps/2");

  await shows(page, "#step-2 .phases", "I will write b.txt.");
  await shows(page, "#step-2 .diff", "This is b.txt.");
  await shows(page, "[aria-current=step]", "b.txt");
  assert.equal(addressOf(page), `/runs/${id}/steps/2`);
});

test("a step's address works in a new tab without the token, beside an open one", async (t) => {
  const { scene, page } = await openStoredRun(t, "/steps/2");
  await shows(page, "#step-2");

  const newTab = await scene.openTab(page.url());

  await shows(newTab, "#step-2", "I will write b.txt.");
});

test("j and k move between steps and keep the tab, and Back returns", async (t) => {
  const { id, page } = await openStoredRun(t, "/steps/2?tab=request");
  await shows(page, "#step-2");

  await page.keyboard.press("j");
  await shows(page, "#step-3 [aria-current=page]", /request/i);
  assert.equal(addressOf(page), `/runs/${id}/steps/3?tab=request`);

  await page.keyboard.press("k");
  await shows(page, "#step-2");
  await page.keyboard.press("k");
  await shows(page, "#step-1");

  await page.goBack();
  await shows(page, "#step-2");
});

test("an address of a step that there is not says which is the last", async (t) => {
  const { page } = await openStoredRun(t, "/steps/99");

  await shows(page, "#page", "has no step 99; its last is 4");
});

test("the changes are those of the whole run", async (t) => {
  const { page } = await openStoredRun(t, "/steps/1");

  await follow(page, "Changes");

  await shows(page, "#whole-diff", "This is a.txt.");
  await shows(page, "#whole-diff", "This is c.txt.");
});

test("a chart shows a value on hover, and a click opens that step", async (t) => {
  const scene = await setScene(t);
  const { id, model } = await scene.startLiveRun("Write notes.");
  for (const reply of writeAndStop("a.txt", "b.txt")) {
    await model.reply(reply);
  }
  const page = await scene.openDashboard(`/runs/${id}`);
  await showsStatus(page, "not done");
  await hides(page, "#spend .readout");
  const column = page.locator('#spend .column[href$="/steps/2"] .reach');

  await column.hover();
  await shows(page, "#spend .readout", "step 2: $0.20 so far");

  await column.click();
  await shows(page, "#step-2", "b.txt");
});

test("a search of the log leaves the lines that fit, and leads to their steps", async (t) => {
  const { page } = await openStoredRun(t, "/log");
  await shows(page, "#log-1", "a.txt");

  await page.getByLabel("Search the log").fill("B.TXT");

  await shows(page, "#log-2 mark", "b.txt");
  await hides(page, "#log-1");
  await page.locator("#log-2 h3 a").click();
  await shows(page, "#step-2");
});

test("the log follows a live run, unless it has been scrolled back", async (t) => {
  const scene = await setScene(t);
  const { id, model } = await scene.startLiveRun("Write notes.");
  const page = await scene.openDashboard(`/runs/${id}/log`);
  const list = page.locator("#log-view .list");
  await shows(page, "#log-view", "following");

  await model.reply(longStep("first.txt"));
  await shows(page, "#log-1", "first.txt");
  const { above, below } = await list.evaluate((it) => ({
    above: it.scrollTop,
    below: it.scrollHeight - it.scrollTop - it.clientHeight,
  }));
  assert.ok(above > 0, "the log has scrolled");
  assert.ok(below <= 1, `${below} pixels are out of sight`);

  await list.evaluate((it) => it.scrollTo(0, 0));
  await model.reply(longStep("second.txt"));
  await model.reply(say("That is all."));
  await shows(page, "#log-3", "That is all.");
  assert.equal(await list.evaluate((it) => it.scrollTop), 0);
});
