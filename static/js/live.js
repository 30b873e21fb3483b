// Follows other people's changes without disturbing this person's work.
import { setBanner } from "./banner.js";
import { all, counterpart, idOf, on, one, parse } from "./dom.js";
import { isBusy } from "./requests.js";
import { shownHeader } from "./shown.js";

const pollEveryMs = 3000;
const giveUpAfterMs = 15000;

/**
 * The newest copy of the page, kept until all of its regions are shown.
 * @type {Document | null}
 */
let latest = null;
let navigations = 0;
let polling = false;

/** @param {Element} element */
function holdsWork(element) {
  if (element instanceof HTMLSelectElement) {
    return element.selectedIndex !== Math.max(0, [...element.options].findIndex((option) => option.defaultSelected));
  }
  if (element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type)) {
    return element.checked !== element.defaultChecked && !element.matches("[data-select-all]");
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value !== element.defaultValue;
  return true;
}

/**
 * The morph keeps an element, with its state, only if its id is on both sides.
 * @param {HTMLElement} region
 * @param {HTMLElement} fresh
 */
function wouldLoseWork(region, fresh) {
  const work = all("input, textarea, select, details[open]", region).filter(holdsWork);
  return work.some((element) => !counterpart(element, fresh)) || evidenceMoved(region, fresh);
}

/**
 * @param {HTMLElement} region
 * @param {HTMLElement} fresh
 */
function wouldDisturb(region, fresh) {
  if (!region.closest("main")) return false;
  const selection = getSelection();
  if (selection && !selection.isCollapsed && selection.containsNode(region, true)) return true;
  /** @param {HTMLElement} element */
  const outline = (element) => all("[data-row], a, button", element).map((part) => idOf(part) || part.getAttribute("href")).join();
  if (outline(region) === outline(fresh)) return false;
  const focusedRow = one("[data-row]:focus-within", region);
  if (focusedRow && !counterpart(focusedRow, fresh)) return true;
  const pointed = one("main :is([data-row], a, button, summary):hover")?.getBoundingClientRect();
  const area = region.getBoundingClientRect();
  return pointed !== undefined && pointed.bottom > area.top && pointed.right > area.left && pointed.left < area.right;
}

/** @param {boolean} asked Whether the person asked to see the changes. */
async function showLatest(asked) {
  const page = latest;
  if (!page) return;
  let held = false;
  for (const region of all("[data-live][id]")) {
    const fresh = counterpart(region, page);
    if (!fresh || region.closest("[data-evidence]")) continue;
    if (!asked && (wouldLoseWork(region, fresh) || wouldDisturb(region, fresh))) {
      held = true;
      continue;
    }
    for (const field of all("[autofocus]", fresh)) field.autofocus = false;
    await htmx.swap({ text: fresh.outerHTML, target: region, sourceElement: region, swap: "outerMorph" });
    fresh.removeAttribute("id"); // Shown: a later pass for held regions skips it.
  }
  setBanner("held", held);
  if (held) return;
  if (latest === page) latest = null;
  // From here on, only what happens after this copy is news.
  const shownAt = one("#shell", page)?.dataset.shownAt;
  if (shownAt && !evidenceMoved(document, page)) one("#shell")?.setAttribute("data-shown-at", shownAt);
}

/**
 * @param {ParentNode} shown
 * @param {ParentNode} fresh
 */
function evidenceMoved(shown, fresh) {
  return all("[data-evidence]", shown).some((evidence) => counterpart(evidence, fresh)?.dataset.evidence !== evidence.dataset.evidence);
}

/**
 * @param {string} url
 * @param {Record<string, string>} [moreHeaders]
 */
async function get(url, moreHeaders) {
  const headers = { "X-Stale-Live": "1", ...moreHeaders };
  const response = await fetch(url, { headers, cache: "no-store", signal: AbortSignal.timeout(giveUpAfterMs) });
  setBanner("expired", response.status === 401);
  if (!response.ok) throw response;
  return response;
}

/** @param {HTMLElement} shell */
async function refresh({ dataset }) {
  const startedAt = navigations;
  const answer = await get(`${dataset.poll}?revision=${dataset.revision}`);
  if (answer.status === 204) return;
  const revision = (await answer.text()).trim();
  const shown = one("[data-evidence]") ? shownHeader(all("[data-about]")) : {};
  const html = await (await get(dataset.refresh || location.href, shown)).text();
  if (startedAt !== navigations || isBusy()) return;
  latest = parse(html);
  dataset.revision = revision;
  setBanner("outdated", evidenceMoved(document, latest), ...all("#meanwhile > *", latest));
}

async function poll() {
  const shell = one("[data-poll]");
  if (!shell || polling || document.hidden || isBusy() || one("dialog[open]")) return;
  polling = true;
  try {
    await refresh(shell);
    setBanner("offline", false);
  } catch (failure) {
    setBanner("offline", !(failure instanceof Response && failure.status === 401));
  } finally {
    polling = false;
  }
  await showLatest(false);
}

document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
  if (!ctx.request) return;
  navigations++;
  // Changes that were held back are fetched again, for the page as it now is.
  if (latest) one("[data-poll]")?.setAttribute("data-revision", "0");
  latest = null;
});

on("click", "[data-show-latest]", () => showLatest(true));
document.addEventListener("visibilitychange", poll);
setInterval(poll, pollEveryMs);
