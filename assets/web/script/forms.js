// A form with `data-post` steers a run. Any other leads to an address.

import { navigate } from "./connection.js";
import { showToast } from "./screen.js";
import { fetchWithToken } from "./token.js";

/** A search waits this long for the next key. */
const TYPING_PAUSE_MS = 150;

let typingTimer = 0;

/** @param {SubmitEvent} event */
export function onSubmit(event) {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.dataset.post) {
    navigate(addressOf(form));
  } else if (!form.dataset.confirm || confirm(form.dataset.confirm)) {
    post(form, form.dataset.post, event.submitter);
  }
}

/** @param {Event} event */
export function onInput({ target }) {
  const form = target instanceof Element && target.closest("form[data-as-you-type]");
  if (form instanceof HTMLFormElement) {
    clearTimeout(typingTimer);
    const typedAt = location.href;
    const apply = () => {
      // A link may have been followed since, while its page has not come yet.
      if (form.isConnected && location.href === typedAt) {
        navigate(addressOf(form), { replacing: true });
      }
    };
    typingTimer = setTimeout(apply, TYPING_PAUSE_MS);
  }
}

/** @param {HTMLFormElement} form */
function addressOf(form) {
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (value) {
      query.append(name, String(value));
    }
  }
  return form.getAttribute("action") + (query.size > 0 ? `?${query}` : "");
}

/**
 * @param {HTMLFormElement} form
 * @param {string} address
 * @param {HTMLElement | null} button Its name and value are one of the fields.
 */
async function post(form, address, button) {
  try {
    const response = await fetchWithToken(address, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(Object.fromEntries(new FormData(form, button))),
    });
    showToast(await response.text(), { isError: !response.ok });
    // After a refusal, what was typed stays to be mended.
    if (response.ok) {
      form.reset();
      form.closest("details")?.removeAttribute("open");
    }
  } catch {
    showToast("the dashboard cannot be reached, so this may not have been sent", { isError: true });
  }
}
