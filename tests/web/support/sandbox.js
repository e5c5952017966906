// A home, a store and a project for one test, and the processes that it starts there.
//
// Nothing of the machine's can be reached through them: no key, no history and no agent CLI.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";

import { findOnPath } from "./programs.js";

/** All that is on a sandbox's PATH. */
const PROGRAMS = ["sh", "bash", "git", "cat"];

export class Sandbox {
  #root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "spinloop-web-")));
  #processes = [];
  #scriptsWritten = 0;

  home = this.folder("home");
  project = this.folder("project");
  env = {
    HOME: this.home,
    SPINLOOP_HOME: this.folder("store"),
    TMPDIR: this.folder("tmp"),
    PATH: this.folder("bin"),
    LANG: "C.UTF-8",
  };

  constructor() {
    for (const name of PROGRAMS) {
      fs.symlinkSync(findOnPath(name), path.join(this.env.PATH, name));
    }
  }

  folder(name) {
    const folder = path.join(this.#root, name);
    fs.mkdirSync(folder, { recursive: true });
    return folder;
  }

  /** Returns the file's whole path. */
  write(name, content, options = {}) {
    const file = path.resolve(this.#root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, options);
    return file;
  }

  /** The name of a model that gives these replies. */
  script(replies) {
    this.#scriptsWritten += 1;
    return `script:${this.write(`script-${this.#scriptsWritten}.json`, JSON.stringify(replies))}`;
  }

  start(args, { env = {}, folder = this.project } = {}) {
    const started = new Spinloop(args, folder, { ...this.env, ...env });
    this.#processes.push(started);
    return started;
  }

  /** Plays a script to its end, and returns the run's id. */
  async play(goal, replies, { flags = [], folder } = {}) {
    const args = ["run", goal, "--model", this.script(replies), "--json", ...flags];
    const result = await this.start(args, { folder }).result();
    return result.run;
  }

  async close() {
    await Promise.all(this.#processes.map((started) => started.kill()));
    fs.rmSync(this.#root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A process of the binary under test. */
class Spinloop {
  #child;
  #exited;
  #printed;
  #complaints;

  constructor(args, cwd, env) {
    const binary = process.env.SPINLOOP_TEST_BINARY;
    assert.ok(binary, "SPINLOOP_TEST_BINARY has to name the spinloop-tui to test");
    const stdio = ["ignore", "pipe", "pipe"];
    this.#child = spawn(path.resolve(binary), args, { cwd, env, stdio });
    this.#exited = once(this.#child, "exit");
    this.#complaints = text(this.#child.stderr);
    // Node throws away the output of a process that ends while nothing reads it.
    this.#printed = this.#child.stdout.pipe(new PassThrough());
  }

  async firstLine() {
    for await (const line of createInterface({ input: this.#printed })) {
      return line;
    }
    assert.fail(`it printed nothing: ${await this.#complaints}`);
  }

  /** All that it prints until it ends. */
  async output() {
    const printed = await text(this.#printed);
    assert.ok(printed, `it printed nothing: ${await this.#complaints}`);
    return printed;
  }

  /** What `--json` prints. */
  async result() {
    return JSON.parse(await this.output());
  }

  /** All that it writes to standard error until it ends. */
  complaints() {
    return this.#complaints;
  }

  async kill() {
    this.#child.kill("SIGKILL");
    await this.#exited;
  }
}
