// Steering a live run. Each test looks at what reached the model or the run's result.

import assert from "node:assert/strict";
import { test } from "node:test";

import { hides, press, shows, showsStatus } from "./support/page.js";
import { call, gateOn, say, write } from "./support/replies.js";
import { setScene } from "./support/scene.js";

const READY = say("The note is written. <ready-for-review/>");

async function openLiveRun(t, runFlags = [], dashboardFlags = ["--control"]) {
  const scene = await setScene(t);
  const live = await scene.startLiveRun("Write a note.", runFlags);
  const page = await scene.openDashboard(`/runs/${live.id}`, dashboardFlags);
  await showsStatus(page, "running");
  return { ...live, page };
}

/** It is about to write `a.txt`. */
async function openPausedRun(t) {
  const live = await openLiveRun(t, ["--break", "tool:write_file"]);
  await live.model.reply(write("a.txt"));
  await showsStatus(live.page, "paused");
  return live;
}

async function openReview(t, dashboardFlags) {
  const live = await openLiveRun(t, [...gateOn("note.txt"), "--human-gate"], dashboardFlags);
  await live.model.reply(write("note.txt"));
  await live.model.reply(READY);
  await shows(live.page, ".question", "Ready for your review");
  return live;
}

test("an approval ends the run as done, on a person's word", async (t) => {
  const { page, run } = await openReview(t);

  await press(page, "approve");

  await showsStatus(page, "done");
  await hides(page, ".question, #controls");
  assert.equal((await run.result()).evidence, "human");
});

test("a rejection's note reaches the model, and is gone at the next review", async (t) => {
  const { page, model } = await openReview(t);

  await page.locator(".question textarea").fill("Sign it too.");
  await press(page, "reject, with a note");

  assert.match(await model.reply(write("note.txt", "Signed.")), /rejected the work. Sign it too/);
  await model.reply(READY);
  await shows(page, "#question-2", "Ready for your review");
  assert.equal(await page.locator(".question textarea").inputValue(), "");
});

test("the answer to a question reaches the model, and a blank one is refused", async (t) => {
  const { page, model } = await openLiveRun(t);
  await model.reply(call("I cannot tell.", "ask_human", { question: "Which colour?" }));
  await shows(page, ".question", "Which colour?");

  await press(page, "answer");
  await shows(page, "#toast.fail", "write something first");

  await page.getByLabel("Your answer").fill("Vermilion.");
  await press(page, "answer");
  assert.match(await model.reply(say("Thank you.")), /Vermilion\./);
});

test("a run can be paused", async (t) => {
  const { page, model } = await openLiveRun(t, ["--max-steps", "1000"]);

  await press(page, "Pause");

  // A run reads its inbox only now and then, so it may take some more steps first.
  const paused = showsStatus(page, "paused").then(() => "paused");
  for (let step = 1; (await Promise.race([paused, model.isAsked()])) !== "paused"; step++) {
    await model.reply(write(`${step}.txt`));
  }
  await shows(page, "#pace", "Continue");
});

test("a paused run can be stepped, and continued", async (t) => {
  const { page, model, run } = await openPausedRun(t);

  await press(page, "Step");
  await shows(page, ".panel .diff", "This is a.txt.");
  await showsStatus(page, "paused");

  await press(page, "Continue");
  await model.reply(say("That is all."));
  assert.equal((await run.result()).reason, "model_finished");
});

test("a message reaches the model at its next step", async (t) => {
  const { page, model } = await openPausedRun(t);

  await page.locator("#message summary").click();
  await page.getByLabel("A message for the model").fill("Keep it short.");
  await press(page, "Send");
  await hides(page, "#message form");
  await press(page, "Continue");

  assert.match(await model.reply(say("That is all.")), /Keep it short\./);
});

test("a limit that is reached can be raised, once its value makes sense", async (t) => {
  const { page, model, run } = await openLiveRun(t, ["--max-steps", "1"]);
  await model.reply(write("a.txt"));
  await shows(page, ".question", "A limit is reached");
  const steps = page.locator(".question").getByLabel("Steps");

  await steps.fill("many");
  await press(page, "raise it and go on");
  await shows(page, "#toast.fail", "many");
  assert.equal(await steps.inputValue(), "many");

  await steps.fill("7");
  await press(page, "raise it and go on");
  await model.reply(write("b.txt"));
  await model.reply(say("That is all."));
  assert.equal((await run.result()).reason, "model_finished");
});

test("a run is cancelled only once that is confirmed", async (t) => {
  const { page, run } = await openLiveRun(t);
  const methods = [];
  page.on("request", (request) => methods.push(request.method()));

  page.once("dialog", (dialog) => dialog.dismiss());
  await press(page, "Cancel");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Cancel");

  await showsStatus(page, ".*cancelled");
  assert.equal(methods.filter((method) => method === "POST").length, 1);
  assert.equal((await run.result()).reason, "cancelled");
});

test("without --control a question is shown, and there is nothing to press", async (t) => {
  const { page } = await openReview(t, []);

  await shows(page, ".question", "start the dashboard with --control");
  assert.equal(await page.locator("#page button, #controls, [data-post]").count(), 0);
});

test("a double click does not approve the command that comes next", async (t) => {
  const { page, model } = await openLiveRun(t);
  const touch = (file) => call("I will.", "shell", { command: `touch ${file}` });
  await model.reply(touch("first"));
  await press(page, "once, as you");
  await model.reply(touch("second"));
  await shows(page, ".question", "touch second");

  await page.getByRole("button", { name: "once, as you" }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await press(page, "no");

  assert.match(await model.reply(say("Done.")), /refused this command/);
});
