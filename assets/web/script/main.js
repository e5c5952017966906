// Wires the frame up. The pages themselves come from the server, and hold no script.

import { connect, disconnect, navigate } from "./connection.js";
import { onInput, onSubmit } from "./forms.js";
import { startNotices } from "./notices.js";
import { part } from "./screen.js";
import { findToken } from "./token.js";

const THEME = "theme";

applyTheme();
part(THEME).addEventListener("click", switchTheme);
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
document.addEventListener("submit", onSubmit);
document.addEventListener("input", onInput);
// This is also how an address with a new token arrives in a tab that is open already.
addEventListener("popstate", open);
// A browser has six connections for a server, and each stream would hold one.
document.addEventListener("visibilitychange", () => (document.hidden ? disconnect() : open()));

await open();
startNotices();

async function open() {
  await findToken();
  if (!document.hidden) {
    connect();
  }
}

/** @param {MouseEvent} event */
function onClick(event) {
  const target = /** @type {Element} */ (event.target);
  closeMenus(target.closest(".menu"));
  // By the second click of a pair, the next question may be under the pointer, unread.
  if (event.detail > 1 && target.closest(".answer")) {
    event.preventDefault();
  }
  const link = target.closest("a[href]");
  const wantsAnotherTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (link && !wantsAnotherTab) {
    event.preventDefault();
    const query = link.hasAttribute("data-keeps-query") ? tabQuery() : "";
    navigate(link.getAttribute("href") + query);
  }
}

/** The tab of the inspector that is open stays so in the next step. */
function tabQuery() {
  return new URLSearchParams(location.search).has("tab") ? location.search : "";
}

/** @param {KeyboardEvent} event A link or a field names its own key. */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.key === "Escape") {
    target.closest(".menu")?.querySelector("summary")?.focus();
    closeMenus(null);
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    pressTheOnlyButton(target.closest("form"));
  }
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  const owner = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (owner instanceof HTMLElement) {
    event.preventDefault();
    owner.focus({ preventScroll: true });
    owner.click();
  }
}

/** @param {HTMLFormElement | null} form One that has several leaves the choice to the person. */
function pressTheOnlyButton(form) {
  const buttons = form?.querySelectorAll("button");
  if (buttons?.length === 1) {
    buttons[0].click();
  }
}

/** @param {Element | null} except */
function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu !== except) {
      menu.removeAttribute("open");
    }
  }
}

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "system";
}

function switchTheme() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = localStorage.getItem(THEME) ?? (systemIsDark ? "dark" : "light");
  localStorage.setItem(THEME, theme === "dark" ? "light" : "dark");
  applyTheme();
}
