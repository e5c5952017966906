// An open page picks up again without a reload.

import assert from "node:assert/strict";
import { test } from "node:test";

import { hides, press, shows, showsStatus } from "./support/page.js";
import { Relay } from "./support/relay.js";
import { gateOn, say, write } from "./support/replies.js";
import { setScene } from "./support/scene.js";

test("the pages follow a run that is killed and resumed", async (t) => {
  const scene = await setScene(t);
  const { id, run, model, resume } = await scene.startLiveRun("Write two.", gateOn("b.txt"));
  const page = await scene.openDashboard(`/runs/${id}`, ["--control"]);
  await model.reply(write("a.txt"));
  await shows(page, "#entry-1", "a.txt");
  const overview = await scene.openTab(new URL(page.url()).origin);
  await shows(overview, "#live", "Write two.");

  await model.ignoreRequest();
  await run.kill();
  await showsStatus(page, "no end");
  await hides(page, "#controls");
  await hides(overview, "#live");

  resume();
  await showsStatus(page, "running");
  await shows(page, "#controls");
  await shows(overview, "#live", "Write two.");

  await model.reply(write("b.txt"));
  await model.reply(say("Both are written."));
  await showsStatus(page, "done");
  await shows(page, "#entry-2", "b.txt");
});

test("a page says that its connection is lost, and catches up when it is back", async (t) => {
  const scene = await setScene(t);
  const { id, model } = await scene.startLiveRun("Write notes.");
  const { origin, token } = await scene.startDashboard(["--no-open", "--control"]);
  const relay = new Relay();
  t.after(() => relay.close());
  const page = await scene.openTab(`${await relay.listenFor(origin)}/runs/${id}#${token}`);
  await showsStatus(page, "running");

  relay.cut();
  await shows(page, "#offline", "reconnecting");
  await press(page, "Pause");
  await shows(page, "#toast.fail", "cannot be reached");
  await model.reply(write("missed.txt"));
  await model.isAsked();
  assert.doesNotMatch(await page.locator("#timeline").innerText(), /missed\.txt/);

  relay.mend();
  await shows(page, "#entry-1", "missed.txt");
  await hides(page, "#offline");
});
