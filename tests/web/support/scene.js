// All that one test has: a sandbox, a browser profile, and the servers that it starts.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { pathToFileURL } from "node:url";

import { newProfile } from "./chromium.js";
import { Model } from "./model.js";
import { Sandbox } from "./sandbox.js";

/** The policy is meant to stop other pages from framing ours, but nothing that ours do. */
const BREACH_OF_POLICY = /violates the following Content Security Policy(?!.*frame-ancestors)/;

/** It is taken down when the test ends. `profileOptions` are those of a Playwright context. */
export async function setScene(test, profileOptions = {}) {
  const scene = new Scene(await newProfile(profileOptions));
  test.after(() => scene.close());
  return scene;
}

class Scene {
  sandbox = new Sandbox();
  #servers = [];
  /** Any of these fails the test. */
  #pageErrors = [];

  constructor(profile) {
    this.profile = profile;
    profile.on("weberror", (event) => this.#pageErrors.push(event.error().stack));
    profile.on("console", (message) => {
      if (BREACH_OF_POLICY.test(message.text())) {
        this.#pageErrors.push(message.text());
      }
    });
  }

  async openTab(address) {
    const page = await this.profile.newPage();
    await page.goto(address);
    return page;
  }

  async startDashboard(flags = ["--no-open"], env = {}) {
    const server = this.sandbox.start(["web", "--port", "0", ...flags], { env });
    const [address] = (await server.firstLine()).match(/http:\S+/);
    const { origin, hash } = new URL(address);
    return { server, origin, token: hash.slice(1) };
  }

  /** Starts a dashboard, and opens one of its pages with the token. */
  async openDashboard(path = "/", flags = []) {
    const { origin, token } = await this.startDashboard(["--no-open", ...flags]);
    return this.openTab(`${origin}${path}#${token}`);
  }

  /** Exports a run, and opens the file. */
  async openReport(run) {
    const html = await this.sandbox.start(["export", run, "--format", "html"]).output();
    return this.openTab(pathToFileURL(this.sandbox.write("report.html", html)).href);
  }

  /** Starts a run, and waits until it has asked its model for the first time. */
  async startLiveRun(goal, flags = []) {
    const model = new Model();
    const origin = await this.serve(model.serve);
    const env = { OPENAI_BASE_URL: `${origin}/v1`, OPENAI_API_KEY: "for-the-mock" };
    const start = (...args) => this.sandbox.start([...args, "--attended", "--json"], { env });

    const run = start("run", goal, ...Model.FLAGS, ...flags);
    const ended = run.complaints().then((words) => assert.fail(`the run has ended: ${words}`));
    await Promise.race([model.isAsked(), ended]);
    const [{ run: id }] = await this.sandbox.start(["runs", "--json"]).result();
    return { id, run, model, resume: () => start("resume", id) };
  }

  /** Starts an HTTP server on a free port of loopback, and returns its origin. */
  async serve(handler) {
    const server = http.createServer(handler);
    this.#servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${server.address().port}`;
  }

  async close() {
    await this.profile.close();
    await this.sandbox.close();
    for (const server of this.#servers) {
      server.close();
      server.closeAllConnections();
    }
    assert.deepEqual(this.#pageErrors, []);
  }
}
