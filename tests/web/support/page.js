// Assertions that wait for a page, and the things that a person does on several pages.

import assert from "node:assert/strict";

/** Waits until something that fits the selector, and holds this text, is visible. */
export async function shows(page, selector, words) {
  const wanted = page.locator(selector).filter({ hasText: words, visible: true });
  try {
    await wanted.first().waitFor();
  } catch (cause) {
    const shown = await page.locator("body").innerText();
    assert.fail(new Error(`${selector} lacks ${words ?? "a place"} in:\n${shown}`, { cause }));
  }
}

/** Waits until nothing that fits the selector is visible. */
export async function hides(page, selector) {
  await page.locator(selector).filter({ visible: true }).first().waitFor({ state: "detached" });
}

export function showsStatus(page, status) {
  return shows(page, "#heading .status", new RegExp(`^${status}`));
}

export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

export function follow(page, name) {
  return page.getByRole("link", { name }).first().click();
}

/** The address without its origin. */
export function addressOf(page) {
  const { pathname, search, hash } = new URL(page.url());
  return pathname + search + hash;
}

/** Goes to another page of the same dashboard, as by the address bar. */
export async function visit(page, address) {
  await page.goto(new URL(address, page.url()).href);
  await shows(page, "#page > *");
}
