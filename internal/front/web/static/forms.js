// Sending a form without leaving the page.

import { boxOf, dropDraft, saveDraft } from "./drafts.js";
import { begin, pageOf, remember, swap } from "./page.js";

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
export function fieldsOf(form, button) {
  return new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
}

/** Shows why a form was refused, and takes in the boxes and values that the server offers for a second try. @param {HTMLFormElement} form @param {Document | null} page */
function showRefusal(form, page) {
  const error = /** @type {HTMLElement} */ (form.querySelector(".error"));
  error.textContent = page?.getElementById("problem")?.textContent ?? "The server did not take this. If it was started again, open the URL that it printed.";
  error.hidden = false;
  for (const offer of page?.querySelectorAll("#retry [data-offer]") ?? []) {
    const offered = /** @type {HTMLInputElement} */ (offer.querySelector("input"));
    const own = boxOf(form, offered.name);
    if (!own) error.after(offer);
    if (own?.type === "hidden" && own.value !== offered.value) {
      own.value = offered.value;
      const typed = boxOf(form, own.name.replace(/^_was\./, ""));
      if (typed && typed !== own) saveDraft(typed);
    }
  }
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function send(form, button) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const response = await fetch(url, { method: "POST", body: fieldsOf(form, button) }).catch(() => null);
  const page = response && (await pageOf(response));
  if (!response?.ok || !page) {
    form.ariaBusy = null;
    const refreshedAway = !form.isConnected && page?.getElementById("main");
    return page && refreshedAway ? swap(page) : showRefusal(form, page);
  }
  dropDraft(form);
  begin();
  if (new URL(response.url).pathname !== location.pathname) {
    form.reset(); // or Back would offer to send it again
    form.ariaBusy = null;
    return location.assign(response.url);
  }
  remember(response.url, "replaceState");
  swap(page, ["main", "done"]);
}

export function sendForms() {
  document.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.getAttribute("method") !== "post") return;
    event.preventDefault();
    void send(form, event.submitter);
  });

  document.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    // By the second click of a double one, another card's button may have moved under the pointer.
    if (event.detail > 1 && target.closest("form[method=post] button")) event.preventDefault();
    if (target.closest(".toast .close")) {
      event.preventDefault();
      target.closest(".toast")?.remove();
    }
  });
}
