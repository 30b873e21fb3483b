// Decides what becomes of each htmx request and its answer.
import { setBanner } from "./banner.js";
import { counterpart, idOf, one, parse, root } from "./dom.js";

// Longer than a double press, shorter than reading an item.
const timeToSeeMs = 350;

/** @type {Set<HtmxContext>} */
const inFlight = new Set();
let seenTimer = 0;

export const isBusy = () => inFlight.size > 0;

/** Whether what is on screen has been there long enough to be decided on. */
export const isSeen = () => !isBusy() && !root.hasAttribute("data-unseen");

/** @param {HtmxContext} ctx */
export const isWrite = (ctx) => ctx.request !== undefined && ctx.request.method !== "GET";

/** Makes keys wait a moment, because something else has come into view. */
export function markUnseen() {
  root.toggleAttribute("data-unseen", true);
  clearTimeout(seenTimer);
  seenTimer = setTimeout(() => root.removeAttribute("data-unseen"), timeToSeeMs);
}

/** @param {string} address */
function isCurrent(address) {
  const url = new URL(address, location.href);
  return url.pathname === location.pathname && url.search === location.search;
}

/**
 * Shows a banner for an answer that must not replace the page, and says whether it did.
 * @param {HtmxContext} ctx
 * @param {number} status
 * @param {boolean} isHTML
 */
function reportFailure(ctx, status, isHTML) {
  if (status < 400) return false;
  if (status === 401) {
    setBanner("expired", true);
    return true;
  }
  // A bare error page in answer to a form would take with it what the person typed.
  const errorPage = isHTML ? one("[data-plain]", parse(ctx.text)) : null;
  if (status < 500 && isHTML && !(errorPage && isWrite(ctx))) return false;
  const reason = errorPage && one("p", errorPage)?.textContent;
  setBanner("failed", true, reason || `The server answered with error ${status}.`);
  return true;
}

/**
 * Lets the server answer a request for one element with a whole page.
 * @param {HtmxContext} ctx
 */
function fitToTarget(ctx) {
  if (ctx.target === document.body || ctx.select || !/^\s*<!doctype/i.test(ctx.text)) return;
  if (ctx.response?.raw.ok && counterpart(ctx.target, parse(ctx.text))) {
    ctx.select = `#${CSS.escape(idOf(ctx.target))}`;
    ctx.swap = "outerHTML";
  } else {
    ctx.target = document.body;
    ctx.swap = "innerHTML";
  }
}

document.addEventListener("htmx:config:request", (event) => {
  if (isWrite(event.detail.ctx) && [...inFlight].some(isWrite)) event.preventDefault();
});

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  // A slow earlier answer must not land on top of a later one.
  for (const earlier of inFlight) {
    if (!isWrite(earlier) && ctx.target.contains(earlier.target)) earlier.request?.abort?.();
  }
  inFlight.add(ctx);
  root.toggleAttribute("data-busy", true);
});

document.addEventListener("htmx:after:request", (event) => {
  const { ctx } = event.detail;
  if (!ctx.response) return;
  const { status, headers, raw } = ctx.response;
  const isHTML = headers.get("Content-Type")?.startsWith("text/html") ?? false;
  if (reportFailure(ctx, status, isHTML)) {
    event.preventDefault();
  } else if (!isHTML && ctx.text && !isWrite(ctx)) {
    // A file: the browser knows what to do with it, and it must never be read as markup.
    event.preventDefault();
    location.assign(raw.url);
  } else {
    setBanner("failed", false);
    fitToTarget(ctx);
  }
});

document.addEventListener("htmx:error", () => setBanner("failed", true, "Stale could not be reached."));

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  inFlight.delete(ctx);
  root.toggleAttribute("data-busy", isBusy());
});

// A refused form has no address of its own to come back to.
document.addEventListener("htmx:before:history:update", (event) => {
  const { history, response } = event.detail;
  const refused = response.status >= 400 && [...inFlight].some(isWrite);
  if (refused || isCurrent(history.path)) event.preventDefault();
});

document.addEventListener("htmx:before:swap", ({ detail: { ctx, tasks } }) => {
  if (!ctx.response) return;
  const staysInPlace = ctx.target !== document.body || isCurrent(ctx.response.raw.url);
  if (staysInPlace || (isWrite(ctx) && ctx.response.status >= 400)) {
    for (const task of tasks) task.swapSpec.show = "none";
  }
});

document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (ctx.request) markUnseen();
});

markUnseen();
