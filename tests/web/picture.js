// node picture.js ADDRESS FILE
// Draws a page of the dashboard for the manual. Chromium's own --screenshot does not wait for it.

import { chromium } from "playwright-core";

const [address, path] = process.argv.slice(2);

const browser = await chromium.launch({ executablePath: process.env.SPINLOOP_TEST_CHROMIUM });
const page = await browser.newPage({ viewport: { width: 1400, height: 960 }, colorScheme: "dark" });
await page.goto(address);
await page.getByRole("heading", { level: 1 }).waitFor();
await page.screenshot({ path });
await browser.close();
