// Fetching another state of a page, and putting it in place of this one.

const pollMilliseconds = 2000;

/** Counts the user's navigations, so that an answer which has been overtaken is dropped. */
let turn = 0;
/** The content as the server last sent it. */
let shown = main(document).innerHTML;
/** The address of what is on show, without its fragment. */
let address = "";

/** @param {Document} page */
function main(page) {
  return /** @type {HTMLElement} */ (page.getElementById("main"));
}

/** @param {Response} response */
export async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Fetches a page or a named part of one. It is null unless that succeeded. @param {string} url @param {string} [part] */
export async function fetchPage(url, part) {
  try {
    const response = await fetch(url, { headers: part ? { "Annals-Part": part } : {} });
    return response.ok ? await pageOf(response) : null;
  } catch {
    return null;
  }
}

/** Starts a navigation, and returns a test for whether it is still the latest. */
export function begin() {
  const mine = ++turn;
  return () => mine === turn;
}

/** Puts a URL in the address bar. The token has become a cookie, and a form's outcome is told once. @param {string} url @param {"pushState" | "replaceState"} how */
export function remember(url, how) {
  const tidy = new URL(url, location.href);
  for (const name of ["token", "done"]) {
    if (tidy.searchParams.has(name)) tidy.searchParams.delete(name);
  }
  history[how](null, "", tidy);
  address = tidy.pathname + tidy.search;
}

export function tidyAddress() {
  remember(location.href, "replaceState");
}

/** Replaces some elements with another page's, and keeps the focus and the scroll positions. @param {Document} page @param {string[]} ids */
export function swap(page, ids = ["main"]) {
  const focused = document.activeElement?.id ?? "";
  const scrolled = [...document.querySelectorAll("[data-scroll]")].map(({ id, scrollTop, scrollLeft }) => ({ id, scrollTop, scrollLeft }));
  if (ids.includes("main")) {
    shown = main(page).innerHTML;
    document.title = page.title;
  }
  for (const id of ids) {
    const fresh = page.getElementById(id);
    if (fresh) document.getElementById(id)?.replaceWith(fresh);
  }
  for (const { id, scrollTop, scrollLeft } of scrolled) {
    document.getElementById(id)?.scrollTo(scrollLeft, scrollTop);
  }
  document.dispatchEvent(new CustomEvent("swapped", { detail: ids }));
  document.getElementById(focused)?.focus({ preventScroll: true });
}

/** Shows another state of this page. @param {string} url @param {"pushState" | "replaceState"} how */
export async function go(url, how) {
  const isLatest = begin();
  document.getElementById("panel")?.setAttribute("aria-busy", "true");
  const page = await fetchPage(url);
  if (!isLatest()) return;
  if (!page) return location.assign(url);
  remember(url, how);
  swap(page);
}

/** Shows the right content after Back or Forward. A jump to a fragment, as by a skip link, changes none. */
export function followHistory() {
  addEventListener("popstate", () => {
    if (location.pathname + location.search !== address) void go(location.href, "replaceState");
  });
}

/** Reports whether swapping the content now would take something from the user. */
function inUse() {
  const content = main(document);
  const fields = /** @type {HTMLInputElement[]} */ ([...content.querySelectorAll("input:not([type=hidden]), textarea")]);
  const options = [...content.querySelectorAll("option[value]:not([value=''])")];
  const focused = document.activeElement;
  const hasFocus = content.contains(focused) && !focused?.closest("[aria-busy]") && focused?.matches(":focus-visible, select") === true;
  return (
    hasFocus ||
    fields.some((field) => field.value !== field.defaultValue) ||
    options.some((option) => option.matches(":checked:not([selected])")) ||
    content.querySelector("details[open]") !== null ||
    getSelection()?.isCollapsed === false
  );
}

/** Keeps a live page current. A page that is slow to make is asked for less often. */
async function poll() {
  const began = performance.now();
  if (main(document).hasAttribute("data-live") && !document.hidden && !inUse()) {
    const mine = turn;
    const response = await fetch(location.href).catch(() => null);
    document.getElementById("lost")?.toggleAttribute("hidden", response !== null && response.status !== 401);
    const page = response?.ok ? await pageOf(response) : null;
    if (page && mine === turn && main(page).innerHTML !== shown && !inUse()) swap(page);
  }
  setTimeout(poll, Math.max(pollMilliseconds, 5 * (performance.now() - began)));
}

export function keepLive() {
  setTimeout(poll, pollMilliseconds);
}
