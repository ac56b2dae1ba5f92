// The pages work without script. With it they change in place, so that picking
// a band, scrubbing or sending a form loses neither the scroll position nor what was typed.

import { keepDrafts } from "./drafts.js";
import { sendForms } from "./forms.js";
import { fetchPage, followHistory, keepLive, tidyAddress } from "./page.js";
import { readFiles } from "./why.js";

/** Fills in a fold with the change on the page that it names, when it is first opened. @param {Event} event */
async function fillFold({ target }) {
  if (!(target instanceof HTMLDetailsElement) || !target.open || !target.dataset.fetch) return;
  const url = target.dataset.fetch;
  delete target.dataset.fetch;
  const change = (await fetchPage(url))?.getElementById("change");
  change?.removeAttribute("id");
  if (change) target.lastElementChild?.replaceWith(change);
}

document.addEventListener("toggle", fillFold, true);

/** Says so when the next page is slow to come, until it has come or is given up. @param {NavigateEvent} event */
function showWorking({ destination, signal }) {
  const patienceMilliseconds = 2000;
  if (destination.sameDocument || new URL(destination.url).origin !== location.origin) return;
  const notice = document.getElementById("working");
  const timer = setTimeout(() => notice?.removeAttribute("hidden"), patienceMilliseconds);
  const hide = () => {
    clearTimeout(timer);
    notice?.setAttribute("hidden", "");
  };
  signal.addEventListener("abort", hide);
  addEventListener("pagehide", hide, { once: true });
}

window.navigation?.addEventListener("navigate", showWorking);

document.addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).closest("input, textarea, select");
  if (event.key !== "/" || isTyping || event.metaKey || event.ctrlKey || event.altKey) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
});

tidyAddress();
followHistory();
keepDrafts();
sendForms();
readFiles();
keepLive();
