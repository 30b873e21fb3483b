// The open review item: colleagues are told that it is in hand, and an edit of its wording is never passed over.
import { all, on, one, onRender } from "./dom.js";
import { hasDraft } from "./drafts.js";
import { interrupt } from "./refusals.js";

// A third of the time after which the server forgets.
const heartbeatMs = 15000;

function beat() {
  const url = one("[data-heartbeat]")?.dataset.heartbeat;
  // A lost beat only lets a colleague open the same item, and the live banner reports an outage.
  if (url && !document.hidden) fetch(url, { method: "POST", headers: { "X-Stale-Live": "1" } }).catch(() => {});
}

function relabel() {
  const field = one("textarea[data-wording]");
  if (!(field instanceof HTMLTextAreaElement) || !field.form) return;
  const edited = field.value !== field.defaultValue || field.dataset.wording === "edited";
  for (const button of all("[data-edited-label]", field.form)) {
    const label = one("[data-label]", button) ?? button;
    button.dataset.plainLabel ??= label.textContent;
    label.textContent = (edited ? button.dataset.editedLabel : button.dataset.plainLabel) ?? "";
  }
}

/**
 * Copies the words alone, because a row's link stretches over whatever holds it.
 * @param {HTMLElement} box
 */
function rowTitle(box) {
  const title = document.createElement("p");
  title.dir = "auto";
  title.textContent = one(".row-title", box.closest("[data-row]") ?? box)?.textContent ?? "";
  return title;
}

/**
 * A bulk decision stores each claim as it was filed, so it must not take an item that was typed into.
 * @param {MouseEvent} event
 */
function keepEditedOutOfBulk(event) {
  if (!(event.target instanceof Element) || !event.target.closest('.bulk-bar [name="decision"]')) return;
  const ticked = /** @type {HTMLInputElement[]} */ (all("[data-draft-of]:checked"));
  const edited = ticked.filter((box) => hasDraft(box.dataset.draftOf ?? ""));
  if (edited.length === 0) return;
  event.preventDefault();
  for (const box of edited) box.click();
  const titles = edited.map(rowTitle);
  const reason =
    "Nothing was decided. A bulk decision would leave out the wording or note that you typed for these items, " +
    "so they are no longer selected. Decide each of them on its own.";
  interrupt(reason, ...titles);
}

document.addEventListener("click", keepEditedOutOfBulk);
on("input", "textarea[data-wording]", relabel);
onRender(relabel);
document.addEventListener("visibilitychange", beat);
setInterval(beat, heartbeatMs);
