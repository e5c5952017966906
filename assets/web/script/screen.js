// Puts what the server has sent on the screen.

import { morphChildren } from "./morph.js";

const TOAST_MS = 5000;
/** A list that is scrolled to within this many pixels of its end is being followed. */
const NEAR_THE_END = 48;

/** The address of the page that is on the screen. */
let shownAddress = "";
/** The id of the timeline's entry that was last brought into view. */
let shownEntry = "";
let toastTimer = 0;

/** @param {string} id Of a part of the frame, which is always there. */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {{ title: string, html: string }} page The server has escaped all text in `html`. */
export function showPage({ title, html }) {
  const main = part("page");
  const address = location.pathname + location.search;
  const isNewAddress = address !== shownAddress;
  const isNewSubject = subjectOf(address) !== subjectOf(shownAddress);
  const wasAtTheEnd = isAtTheEnd(followedList());
  shownAddress = address;

  const template = document.createElement("template");
  template.innerHTML = html;
  if (isNewSubject) {
    main.replaceChildren(template.content);
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
    shownEntry = "";
  } else {
    morphChildren(main, template.content);
  }
  document.title = `${title} · spinloop`;
  main.hidden = false;
  part("locked").hidden = true;
  part("offline").hidden = true;
  part("unreachable").hidden = true;

  if (isNewAddress) {
    showTheAddressInFilters();
  }
  if (isNewAddress || wasAtTheEnd) {
    const list = followedList();
    list?.scrollTo(0, list.scrollHeight);
  }
  keepTheStepInView();
}

export function showOffline() {
  part("offline").hidden = false;
  part("unreachable").hidden = shownAddress !== "";
}

export function showLocked() {
  part("page").hidden = true;
  part("offline").hidden = true;
  part("unreachable").hidden = true;
  part("locked").hidden = false;
}

/**
 * @param {string} words
 * @param {{ isError?: boolean }} [how]
 */
export function showToast(words, { isError = false } = {}) {
  const toast = part("toast");
  toast.textContent = words;
  toast.classList.toggle("fail", isError);
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

/** @param {string} address Such as `/runs/3f2a/steps/4`, whose subject is `/runs/3f2a`. */
function subjectOf(address) {
  return address.split("?")[0].split("/", 3).join("/");
}

function followedList() {
  return document.querySelector("[data-follows]");
}

/** @param {Element | null} list */
function isAtTheEnd(list) {
  return list !== null && list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_THE_END;
}

/** After Back, a field still holds what was typed. One that is being typed in is left alone. */
function showTheAddressInFilters() {
  for (const form of document.querySelectorAll("form[data-as-you-type]")) {
    if (form instanceof HTMLFormElement && !form.contains(document.activeElement)) {
      form.reset();
    }
  }
}

/** Scrolls only the timeline, and only when another step is selected. */
function keepTheStepInView() {
  const entry = document.querySelector('[aria-current="step"]');
  const list = entry?.parentElement;
  if (!entry || !list || entry.id === shownEntry) {
    return;
  }
  shownEntry = entry.id;
  const inner = entry.getBoundingClientRect();
  const outer = list.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    list.scrollBy(0, inner.top - outer.top - outer.height / 2);
  }
}
