// Budget alerts, on the pages and on the desktop.

import assert from "node:assert/strict";
import { test } from "node:test";

import { addressOf, follow, shows } from "./support/page.js";
import { Queue } from "./support/queue.js";
import { write } from "./support/replies.js";
import { setScene } from "./support/scene.js";

/** A reply costs ten cents, so the second passes this. */
const ALERT_AT_15_CENTS = ["--budget", "1", "--alert", "15"];

/** The notifications are still the browser's own. The latest is kept, to be clicked. */
async function watchNotifications(profile) {
  const shown = new Queue();
  await profile.exposeFunction("onNotification", (notification) => shown.put(notification));
  await profile.addInitScript(() => {
    window.Notification = class extends Notification {
      constructor(...args) {
        super(...args);
        window.latestNotification = this;
        window.onNotification({ title: this.title, body: this.body });
      }
    };
  });
  return shown;
}

test("an alert shows on the run's page and in the list, once the spend passes it", async (t) => {
  const scene = await setScene(t);
  const { id, model } = await scene.startLiveRun("Write notes.", ALERT_AT_15_CENTS);
  const page = await scene.openDashboard(`/runs/${id}`);

  await model.reply(write("a.txt"));
  await model.isAsked();
  await shows(page, "#spend .amount", "$0.10");
  assert.equal(await page.locator("#alert").count(), 0);

  await model.reply(write("b.txt"));
  await shows(page, "#alert", "15%");
  await follow(page, "Runs");
  await shows(page, `#run-${id} .money`, "⚠ 15%");
});

test("an alert is a desktop notification where allowed, which leads to the run", async (t) => {
  const scene = await setScene(t, { permissions: ["notifications"] });
  const notifications = await watchNotifications(scene.profile);
  const { id, model } = await scene.startLiveRun("Write notes.", ALERT_AT_15_CENTS);
  // Only what comes after the page's first look is news.
  const firstLook = scene.profile.waitForEvent("response", (it) => it.url().endsWith("/notices"));
  const page = await scene.openDashboard();
  await firstLook;

  await model.reply(write("a.txt"));
  await model.reply(write("b.txt"));

  const { title, body } = await notifications.take();
  assert.match(title, /15%/);
  assert.equal(body, "Write notes.");
  await page.evaluate(() => window.latestNotification.dispatchEvent(new Event("click")));
  await shows(page, "#alert");
  assert.equal(addressOf(page), `/runs/${id}`);
});
