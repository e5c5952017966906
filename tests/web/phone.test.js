// No page is wider than a phone, however long its words and lines are.

import assert from "node:assert/strict";
import { test } from "node:test";

import { shows, visit } from "./support/page.js";
import { call, gateOn, say } from "./support/replies.js";
import { setScene } from "./support/scene.js";
import { playRace, writeClaudeHistory } from "./support/subjects.js";

const PHONE = { viewport: { width: 390, height: 800 } };
const LONG_WORD = "unbroken".repeat(15);

function playWideRun(sandbox) {
  const path = `${LONG_WORD}.txt`;
  const replies = [
    call(LONG_WORD, "write_file", { path, content: `${LONG_WORD.repeat(3)}\n` }),
    call(LONG_WORD, "read_file", { path }),
    say(LONG_WORD),
  ];
  const folder = sandbox.folder(LONG_WORD);
  return sandbox.play(`Write ${LONG_WORD}.`, replies, { flags: gateOn(path), folder });
}

function overflowOf(page) {
  const root = page.locator("html");
  return root.evaluate((it) => it.scrollWidth - it.clientWidth);
}

/** Opens each address, and tells by how many pixels those are too wide that are. */
async function tooWide(page, addresses, open) {
  const found = {};
  for (const address of addresses) {
    await open(address);
    const overflow = await overflowOf(page);
    if (overflow > 0) {
      found[address] = overflow;
    }
  }
  return found;
}

test("every page of the dashboard fits", async (t) => {
  const scene = await setScene(t, PHONE);
  const live = await scene.startLiveRun("Ask.");
  await live.model.reply(call("I will ask.", "ask_human", { question: LONG_WORD }));
  const id = await playWideRun(scene.sandbox);
  const race = await playRace(scene.sandbox, LONG_WORD);
  writeClaudeHistory(scene.sandbox, { asked: LONG_WORD, answered: LONG_WORD });
  const views = ["", "/steps/1", "/steps/2?tab=request", "/changes", "/findings", "/log"];
  const addresses = [
    "/",
    `/runs/${live.id}`,
    ...views.map((view) => `/runs/${id}${view}`),
    `/races/${race}`,
    `/compare?run=${live.id}&run=${id}`,
    "/histories",
  ];
  const page = await scene.openDashboard("/", ["--control"]);
  await shows(page, "#waiting");

  assert.deepEqual(await tooWide(page, addresses, (address) => visit(page, address)), {});
});

test("the forms that steer a run open within the screen", async (t) => {
  const scene = await setScene(t, PHONE);
  const { id } = await scene.startLiveRun("Wait.");
  const page = await scene.openDashboard(`/runs/${id}`, ["--control"]);

  for (const menu of ["#message", "#limits"]) {
    await page.locator(`${menu} summary`).click();
    const { x, width } = await page.locator(`${menu} form`).boundingBox();
    assert.ok(x >= 0 && x + width <= PHONE.viewport.width, `${menu} is at ${x}, ${width} wide`);
  }
});

test("every view of a report fits", async (t) => {
  const scene = await setScene(t, PHONE);
  const page = await scene.openReport(await playWideRun(scene.sandbox));
  const file = page.url();
  const views = ["#step-1", "#step-2", "#changes", "#findings", "#log"];

  assert.deepEqual(await tooWide(page, views, (view) => page.goto(file + view)), {});
});
