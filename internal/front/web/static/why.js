// A file's page: picking bands, scrubbing, finding files, and making room for the code.

import { fieldsOf } from "./forms.js";
import { begin, fetchPage, go, remember, swap } from "./page.js";

/** @param {string} id */
function byId(id) {
  return document.getElementById(id);
}

/** @param {HTMLFormElement} form */
function urlOf(form) {
  return `${form.getAttribute("action")}?${fieldsOf(form, null)}`;
}

/** The elements that each part of the page is made of. */
const parts = { panel: ["panel", "scrubber"], step: ["code", "step", "ticks", "scrub-state"], found: ["found"] };

/** @type {Map<keyof typeof parts, {url: string, isLatest: () => boolean}>} */
const wishes = new Map();
let fetching = false;
/** The panel of the band that is likely to be picked next. @type {{url: string, page: Promise<Document | null>} | null} */
let ahead = null;

/** Loads a part of the page. While one is on its way only the latest wish for each waits, so that quick keys do not queue up. @param {string} url @param {keyof typeof parts} part */
async function load(url, part) {
  wishes.set(part, { url, isLatest: part === "found" ? () => true : begin() });
  if (part !== "found") byId(part === "panel" ? "panel" : "code")?.setAttribute("aria-busy", "true");
  if (fetching) return;
  fetching = true;
  // A wish that is added meanwhile comes up in this loop.
  for (const [name, wish] of wishes) {
    wishes.delete(name);
    const page = await (ahead?.url === wish.url && name === "panel" ? ahead.page : fetchPage(wish.url, name));
    if (ahead?.url === wish.url) ahead = null;
    if (!wish.isLatest()) continue;
    const isSameFile = page?.getElementById("why")?.dataset.version === byId("why")?.dataset.version;
    if (page && (name === "found" || isSameFile)) swap(page, parts[name]);
    else if (name !== "found") await go(wish.url, "replaceState");
  }
  fetching = false;
}

/** Marks the other bands of the picked band's commit. */
function markRelatives() {
  const commit = document.querySelector("[data-picked]")?.getAttribute("data-commit");
  for (const band of document.querySelectorAll(".band")) {
    band.classList.toggle("relative", Boolean(commit) && band.getAttribute("data-commit") === commit);
  }
}

/** Puts what the gutter knows of a band in the panel, until the rest has come. @param {HTMLAnchorElement} gutter */
function showGlance(gutter) {
  const element = (/** @type {string} */ tag, /** @type {string} */ textContent) => Object.assign(document.createElement(tag), { textContent });
  const header = document.createElement("header");
  header.append(element("h2", gutter.ariaLabel?.split(":")[0] ?? ""), ...gutter.title.split("\n").map((line) => element("p", line)));
  header.className = "glance";
  byId("panel")?.replaceChildren(header);
}

/** Picks a band at once, and then loads why it is there. @param {HTMLAnchorElement} gutter @param {"pushState" | "replaceState"} how @param {Element | null} [line] */
function pick(gutter, how, line) {
  const url = new URL(gutter.href);
  if (line) url.searchParams.set("line", line.id.slice(1));
  if (byId("code")?.hasAttribute("data-scrubbed")) return go(url.href, how);
  document.querySelector("[data-picked]")?.removeAttribute("data-picked");
  document.querySelector(".gutter[aria-current]")?.removeAttribute("aria-current");
  document.querySelector(".asked")?.classList.remove("asked");
  gutter.parentElement?.setAttribute("data-picked", "");
  gutter.ariaCurrent = "true";
  line?.classList.add("asked");
  markRelatives();
  showGlance(gutter);
  byId("why")?.setAttribute("data-explains", "");
  showLine(line ?? gutter.parentElement?.querySelector(".line"), !line);
  remember(url.href, how);
  return load(url.href, "panel");
}

/** Scrolls the code, up or down only, until a line is in sight. @param {Element | null | undefined} line @param {boolean} [orItsBand] */
function showLine(line, orItsBand) {
  const code = byId("code");
  if (!code || !line) return;
  const frame = code.getBoundingClientRect();
  const { top, bottom } = (orItsBand ? (line.closest(".band") ?? line) : line).getBoundingClientRect();
  const margin = 20;
  if (bottom > frame.top + margin && top < frame.bottom - margin) return;
  code.scrollTop += line.getBoundingClientRect().top - frame.top - frame.height / 3;
}

/** Picks the band before or after the present one, and fetches the one beyond while that is read. @param {number} direction */
async function pickNeighbour(direction) {
  const gutters = /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("a.gutter")]);
  const present = gutters.findIndex((gutter) => gutter.ariaCurrent);
  const [next, beyond] = [gutters[present + direction], gutters[present + 2 * direction]];
  if (!next) return;
  next.focus({ preventScroll: true });
  await pick(next, "replaceState");
  if (beyond && next.ariaCurrent) fetchAhead(beyond);
}

/** @param {HTMLAnchorElement} gutter */
function fetchAhead(gutter) {
  if (!fetching && ahead?.url !== gutter.href) ahead = { url: gutter.href, page: fetchPage(gutter.href, "panel") };
}

let resting = 0;

/** Fetches the panel of a band on which the pointer has come to rest. @param {PointerEvent} event */
function onPointerMove({ target }) {
  const restMilliseconds = 100;
  clearTimeout(resting);
  const gutter = /** @type {Element} */ (target).closest("a.gutter:not([aria-current])");
  if (gutter instanceof HTMLAnchorElement) resting = setTimeout(() => gutter.ariaCurrent || fetchAhead(gutter), restMilliseconds);
}

/** @param {MouseEvent} event */
function onClick(event) {
  if (event.metaKey || event.ctrlKey || event.shiftKey) return;
  const target = /** @type {Element} */ (event.target);
  const line = getSelection()?.isCollapsed ? target.closest(".band .line") : null;
  const gutter = line ? line.closest(".band")?.querySelector("a.gutter") : target.closest("a.gutter");
  const link = target.closest("a[data-swap]");
  if (gutter instanceof HTMLAnchorElement) {
    event.preventDefault();
    void pick(gutter, "pushState", line);
  } else if (link instanceof HTMLAnchorElement) {
    event.preventDefault();
    void go(link.href, "pushState");
  } else if (target.closest("#panel > header .close")) {
    event.preventDefault();
    byId("why")?.removeAttribute("data-explains");
  }
  if (!target.closest(".finder")) byId("found")?.replaceChildren();
}

/** @param {SubmitEvent} event */
async function onSubmit(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.matches(".finder")) {
    event.preventDefault();
    const best = (await fetchPage(urlOf(form), "found"))?.querySelector("#found a")?.getAttribute("href");
    if (best) location.assign(best);
  } else if (form.hasAttribute("data-swap")) {
    event.preventDefault();
    void go(urlOf(form), "pushState");
  }
}

/** @param {Event} event */
function onInput({ target }) {
  if (!(target instanceof HTMLInputElement)) return;
  if (target.id === "scrub" && target.form) {
    remember(urlOf(target.form), "replaceState");
    byId("why")?.setAttribute("data-explains", "");
    void load(urlOf(target.form), "step");
  }
  if (target.id === "find" && target.form) void load(urlOf(target.form), "found");
  if (target.id === "files") localStorage.setItem("files", target.checked ? "toggled" : "");
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.metaKey || event.ctrlKey || event.altKey) return;
  const down = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const wider = { ArrowLeft: 1, ArrowRight: -1 }[event.key];
  if (down && target.closest(".finder")) {
    event.preventDefault();
    const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".finder input, .finder a")]);
    stops[stops.indexOf(target) + down]?.focus();
  }
  if (wider && target.id === "divider") setPanelWidth((byId("panel")?.offsetWidth ?? 0) + 40 * wider);
  if (event.key === "Escape") byId("found")?.replaceChildren();
  if (target.closest("input:not([type=range], [type=checkbox]), textarea, select")) return;
  if (event.key === "j" || event.key === "k") void pickNeighbour(event.key === "j" ? 1 : -1);
  if (event.key === "t" && byId("find")) {
    event.preventDefault();
    byId("find")?.focus();
  }
}

/** @param {number} pixels */
function setPanelWidth(pixels) {
  const width = `${Math.round(Math.max(260, Math.min(pixels, innerWidth * 0.7)))}px`;
  document.documentElement.style.setProperty("--panel", width);
  localStorage.setItem("panel", width);
}

/** @param {PointerEvent} event */
function onPointerDown(event) {
  const divider = /** @type {HTMLElement} */ (event.target);
  if (divider.id !== "divider") return;
  event.preventDefault();
  divider.setPointerCapture(event.pointerId);
  divider.onpointermove = ({ clientX }) => setPanelWidth(innerWidth - clientX);
  divider.onlostpointercapture = () => {
    divider.onpointermove = null;
  };
}

/** Sets up what the server has just sent. @param {string[]} ids */
function arrange(ids) {
  const toggle = byId("files");
  if (toggle instanceof HTMLInputElement) toggle.checked = Boolean(localStorage.getItem("files"));
  if (ids.includes("step")) byId("panel")?.scrollTo(0, 0);
  if (!ids.includes("main") && !ids.includes("code")) return;
  markRelatives();
  showLine(document.querySelector("[data-focus]"));
}

export function readFiles() {
  if (!document.querySelector(".why")) return;
  document.addEventListener("click", onClick);
  document.addEventListener("submit", onSubmit);
  document.addEventListener("input", onInput);
  document.addEventListener("keydown", onKey);
  document.addEventListener("pointerdown", onPointerDown);
  document.addEventListener("pointermove", onPointerMove);
  document.addEventListener("swapped", (event) => arrange(/** @type {CustomEvent} */ (event).detail));

  const width = localStorage.getItem("panel");
  if (width) document.documentElement.style.setProperty("--panel", width);
  arrange(["main"]);
  const file = /** @type {HTMLElement | null} */ (document.querySelector("#tree [aria-current]"));
  byId("tree")?.scrollTo(0, (file?.offsetTop ?? 0) - innerHeight / 2);
}
