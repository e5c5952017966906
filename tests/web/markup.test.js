// Text from a person, a model, a tool or a file stays text.
//
// The content policy is turned off here, or it would hide a fault in the escaping.

import assert from "node:assert/strict";
import { test } from "node:test";

import { follow, shows, visit } from "./support/page.js";
import { call, say } from "./support/replies.js";
import { setScene } from "./support/scene.js";
import { playRace, writeClaudeHistory } from "./support/subjects.js";

const WITHOUT_THE_POLICY = { bypassCSP: true };

/** It has no slash, so it can name a file. It would also break out of an attribute. */
function markup(source) {
  return `"'><img data-injected src=x onerror=window.ran='${source}'>`;
}

const CLOSING_TAGS = "</title></textarea></style></pre><script>window.ran='script'</script>";
const LINK = "[a link](javascript:window.ran='link') <a href=javascript:window.ran='link'>link</a>";

function playMarkup(sandbox) {
  const path = markup("file");
  const content = `${markup("content")}\n${CLOSING_TAGS}\n`;
  const replies = [
    call(`${markup("thought")} ${LINK}`, "write_file", { path, content }),
    call(CLOSING_TAGS, "read_file", { path }),
    call("There is no such tool.", markup("tool"), {}),
    say(markup("summary")),
  ];
  const gateOutput = sandbox.write("gate.txt", markup("gate"));
  return sandbox.play(`${markup("goal")} ${CLOSING_TAGS}`, replies, {
    flags: ["--verify", `cat '${gateOutput}'; exit 1`, "--max-steps", "4"],
    folder: sandbox.folder(markup("project")),
  });
}

/** The markup from each of these sources is on the page as text, and none has become more. */
async function showsAsText(page, ...sources) {
  for (const source of sources) {
    await shows(page, "main", markup(source));
  }
  const injected = page.locator('[data-injected], main script, [href^="javascript:"]');
  assert.equal(await injected.count(), 0, page.url());
  assert.equal(await page.evaluate(() => window.ran), undefined, page.url());
}

test("markup in a run is text on every page of the dashboard", async (t) => {
  const scene = await setScene(t, WITHOUT_THE_POLICY);
  const id = await playMarkup(scene.sandbox);
  const other = await scene.sandbox.play("A plain run.", [say("Nothing to do.")]);
  const search = encodeURIComponent(markup("thought"));
  const sourcesByAddress = {
    "/": ["goal", "project"],
    [`/?q=${search}`]: [],
    [`/runs/${id}`]: ["goal", "summary"],
    [`/runs/${id}/steps/1`]: ["thought", "file", "content"],
    [`/runs/${id}/steps/1?tab=verdict`]: ["gate"],
    [`/runs/${id}/steps/2?tab=calls`]: ["content"],
    [`/runs/${id}/steps/3`]: ["tool"],
    [`/runs/${id}/steps/3?tab=request`]: ["thought", "content"],
    [`/runs/${id}/changes`]: ["file", "content"],
    [`/runs/${id}/findings`]: [],
    [`/runs/${id}/log`]: ["thought", "content", "gate"],
    [`/runs/${id}/log?q=${search}`]: ["thought"],
    [`/compare?run=${other}&run=${id}`]: ["file"],
  };
  const page = await scene.openDashboard();
  await shows(page, "#tiles");

  for (const [address, sources] of Object.entries(sourcesByAddress)) {
    await visit(page, address);
    await showsAsText(page, ...sources);
  }
});

test("markup in a question, a race or another tool's history is text", async (t) => {
  const scene = await setScene(t, WITHOUT_THE_POLICY);
  const { id, model } = await scene.startLiveRun("Ask.");
  await model.reply(call("I will ask.", "ask_human", { question: markup("question") }));
  const race = await playRace(scene.sandbox, markup("race"));
  writeClaudeHistory(scene.sandbox, { asked: markup("asked"), answered: markup("answered") });

  const page = await scene.openDashboard(`/runs/${id}`, ["--control"]);
  await showsAsText(page, "question");
  await visit(page, `/races/${race}`);
  await showsAsText(page, "race");
  await visit(page, "/histories");
  await showsAsText(page, "asked");
  await follow(page, markup("asked"));
  await showsAsText(page, "answered");
});

test("markup in a run is text in its report", async (t) => {
  const scene = await setScene(t, WITHOUT_THE_POLICY);

  const page = await scene.openReport(await playMarkup(scene.sandbox));

  await showsAsText(page, "goal", "project", "thought", "file", "content", "tool", "gate");
  assert.equal(await page.locator("script").count(), 0);
});
