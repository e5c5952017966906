// What the dashboard shows besides single runs of ours.

import path from "node:path";

import { gateOn, writeAndStop } from "./replies.js";

/** Plays a race of two branches to its end. Only the second writes what the gate wants. */
export async function playRace(sandbox, goal) {
  const loser = sandbox.script(writeAndStop("wrong.txt"));
  const winner = sandbox.script(writeAndStop("right.txt"));
  const models = ["--model", loser, "--model", winner, "--jobs", "1"];
  const flags = [...gateOn("right.txt"), "--max-steps", "2", "--json"];
  await sandbox.start(["race", goal, ...models, ...flags]).result();

  const runs = await sandbox.start(["runs", "--json"]).result();
  return runs.find((run) => run.race).race;
}

/** Leaves a conversation about the project where Claude Code keeps them. */
export function writeClaudeHistory(sandbox, { asked, answered }) {
  const cwd = sandbox.project;
  const question = { role: "user", content: asked };
  const answer = { id: "reply", role: "assistant", content: [{ type: "text", text: answered }] };
  const lines = [
    { type: "user", uuid: "first", parentUuid: null, cwd, message: question },
    { type: "assistant", uuid: "second", parentUuid: "first", cwd, message: answer },
  ];
  const folder = cwd.replaceAll(/[^a-z0-9]/gi, "-");
  const file = path.join(sandbox.home, ".claude", "projects", folder, "session.jsonl");
  sandbox.write(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}
