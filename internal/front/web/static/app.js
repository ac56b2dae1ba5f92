// The pages work without this. It swaps a page's content in place, so that picking a band,
// scrubbing or sending a form loses neither the scroll position nor what was typed.

const pollMilliseconds = 2000;

/** Counts the user's navigations, so that an answer which has been overtaken is dropped. */
let turn = 0;
/** The content as the server last sent it. */
let shown = main(document).innerHTML;

/** @param {Document} page */
function main(page) {
  return /** @type {HTMLElement} */ (page.getElementById("main"));
}

/** @param {Response} response */
async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Shows another page's content, and keeps the focus and the scroll positions. @param {Document} page */
function swap(page) {
  const focused = document.activeElement?.id ?? "";
  const scrolled = [...document.querySelectorAll("[data-scroll]:not(#panel)")].map(({ id, scrollTop, scrollLeft }) => ({ id, scrollTop, scrollLeft }));
  shown = main(page).innerHTML;
  main(document).replaceWith(main(page));
  document.title = page.title;
  for (const { id, scrollTop, scrollLeft } of scrolled) {
    document.getElementById(id)?.scrollTo(scrollLeft, scrollTop);
  }
  document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @param {string} url @param {"pushState" | "replaceState"} remember */
async function go(url, remember) {
  const mine = ++turn;
  const page = await fetch(url).then(pageOf, () => null);
  if (mine !== turn) return;
  if (!page?.getElementById("main")) return location.assign(url);
  history[remember](null, "", url);
  swap(page);
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
function fieldsOf(form, button) {
  return new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
}

/** @param {HTMLFormElement} form */
function urlOf(form) {
  return `${form.getAttribute("action")}?${fieldsOf(form, null)}`;
}

/** Sends a form. If it is refused, the reason is shown beside what was typed. @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function send(form, button) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const response = await fetch(url, { method: "POST", body: fieldsOf(form, button) }).catch(() => null);
  const page = response && (await pageOf(response));
  form.ariaBusy = null;
  if (!response?.ok || !page) {
    if (!form.isConnected && page?.getElementById("main")) return swap(page); // a refresh took the form meanwhile
    const error = /** @type {HTMLElement} */ (form.querySelector(".error"));
    error.textContent = page?.getElementById("problem")?.textContent ?? "The server did not take this. If it was started again, open the URL that it printed.";
    error.hidden = false;
    return;
  }
  turn++;
  if (response.redirected && response.url !== location.href) return location.assign(response.url);
  swap(page);
}

/** Dims the lines that were not yet written at a step. @param {number} step */
function dim(step) {
  for (const line of document.querySelectorAll("[data-arrives]")) {
    line.classList.toggle("dim", Number(line.getAttribute("data-arrives")) > step);
  }
}

/** Picks the band before or after the present one. @param {number} direction */
function pickNeighbour(direction) {
  const gutters = /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("a.gutter")]);
  const next = gutters[gutters.findIndex((gutter) => gutter.ariaCurrent) + direction];
  next?.focus();
  next?.click();
}

/** Reports whether swapping the content now would take something from the user. */
function inUse() {
  const content = main(document);
  const fields = /** @type {HTMLInputElement[]} */ ([...content.querySelectorAll("input:not([type=hidden]), textarea")]);
  const focused = document.activeElement;
  return (
    fields.some((field) => field.value !== field.defaultValue) ||
    (content.contains(focused) && !focused?.closest("[aria-busy]") && focused?.matches(":focus-visible") === true) ||
    content.querySelector("details[open]") !== null ||
    getSelection()?.isCollapsed === false
  );
}

/** Keeps a live page current. A page that is slow to make is asked for less often. */
async function poll() {
  const began = performance.now();
  if (main(document).hasAttribute("data-live") && !document.hidden && !inUse()) {
    const mine = turn;
    const page = await fetch(location.href).then((response) => (response.ok ? pageOf(response) : null), () => null);
    document.getElementById("lost")?.toggleAttribute("hidden", page !== null);
    if (page && mine === turn && main(page).innerHTML !== shown && !inUse()) swap(page);
  }
  setTimeout(poll, Math.max(pollMilliseconds, 5 * (performance.now() - began)));
}

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const onCode = target.closest(".lines") && getSelection()?.isCollapsed;
  const link = onCode ? target.closest(".band")?.querySelector("a.gutter") : target.closest("a[data-swap]");
  if (link instanceof HTMLAnchorElement && !event.metaKey && !event.ctrlKey && !event.shiftKey) {
    event.preventDefault();
    void go(link.href, "pushState");
  }
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.getAttribute("method") === "post") {
    event.preventDefault();
    void send(form, event.submitter);
  } else if (form.hasAttribute("data-swap")) {
    event.preventDefault();
    void go(urlOf(form), "pushState");
  }
});

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.id === "scrub") {
    turn++;
    dim(target.valueAsNumber);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.id === "scrub" && target.form) void go(urlOf(target.form), "replaceState");
});

document.addEventListener("keydown", (event) => {
  if (/** @type {Element} */ (event.target).closest("input, textarea, select") || event.metaKey || event.ctrlKey || event.altKey) return;
  if (event.key === "j" || event.key === "k") pickNeighbour(event.key === "j" ? 1 : -1);
  if (event.key === "/") {
    event.preventDefault();
    document.getElementById("search")?.focus();
  }
});

addEventListener("popstate", () => void go(location.href, "replaceState"));

// The cookie has taken over from the token, which should not stay in the address bar or the history.
const here = new URL(location.href);
if (here.searchParams.has("token")) {
  here.searchParams.delete("token");
  history.replaceState(null, "", here);
}
const picked = /** @type {HTMLElement | null} */ (document.querySelector("[data-picked]"));
const code = document.getElementById("code");
if (picked && code && !location.hash) code.scrollTop = picked.offsetTop - code.clientHeight / 3;
const file = /** @type {HTMLElement | null} */ (document.querySelector("#tree [aria-current]"));
document.getElementById("tree")?.scrollTo(0, (file?.offsetTop ?? 0) - innerHeight / 2);
setTimeout(poll, pollMilliseconds);
