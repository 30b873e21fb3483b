import { all, on, one, root, visible } from "./dom.js";
import { isSeen } from "./requests.js";

const jumpWithinMs = 1500;
const textFields = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio], [type=submit])";

let jumpStartedAt = -Infinity;

function currentRow() {
  return document.activeElement?.closest("[data-row]") ?? one("[data-row]:has([aria-current])");
}

/** @param {1 | -1} step */
function moveRow(step) {
  const rows = visible("[data-row]");
  const current = currentRow();
  const row = current ? rows[rows.findIndex((candidate) => candidate === current) + step] : rows[0];
  if (!row) return;
  const link = one(".row-link", row) ?? one("a[href]", row);
  if (!link) row.tabIndex = -1;
  (link ?? row).focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
  // Opening a row loads the page again, which would drop a selection.
  if (row.closest('[data-rows="open"]') && !one("[data-select]:checked")) link?.click();
}

/**
 * A key on a row's control acts on the current row only, never on whichever comes first.
 * @param {string} key
 */
function controlFor(key) {
  const controls = visible(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);
  const row = currentRow();
  return controls.find((control) => row?.contains(control)) ?? controls.find((control) => !control.closest("[data-row]"));
}

/** @param {HTMLElement} control */
function activate(control) {
  if (control.matches(textFields)) {
    control.focus();
  } else if (control.localName === "summary") {
    control.click();
    (one(`:is(${textFields}):not([type=hidden])`, control.parentElement ?? control) ?? control).focus();
  } else if (control.localName === "a" || isSeen()) {
    control.click();
  }
}

function showHelp() {
  const dialog = one("#help");
  if (!(dialog instanceof HTMLDialogElement)) return;
  const verbs = new Map(visible("[data-key]").map((control) => [control.dataset.key ?? "", control]));
  const entries = [...verbs].flatMap(([key, control]) => {
    const term = document.createElement("dt");
    const definition = document.createElement("dd");
    const field = /** @type {HTMLInputElement} */ (control);
    term.textContent = control.ariaLabel ?? (one("[data-label]", control) ?? field.labels?.[0] ?? control).textContent;
    definition.appendChild(document.createElement("kbd")).textContent = key;
    return [term, definition];
  });
  one("#help-verbs")?.replaceChildren(...entries);
  dialog.showModal();
}

/**
 * Returns whether the key meant something.
 * @param {KeyboardEvent} event
 */
function runShortcut({ key, repeat, timeStamp }) {
  if (key === "j" || key === "k") {
    moveRow(key === "j" ? 1 : -1);
    return true;
  }
  if (repeat || key.length > 1) return false;
  const jumping = timeStamp - jumpStartedAt < jumpWithinMs;
  jumpStartedAt = key === "g" && !jumping ? timeStamp : -Infinity;
  if (jumping) one(`[data-go="${CSS.escape(key)}"]`)?.click();
  else if (key === "?") showHelp();
  else if (key === "/") visible("[data-search]").at(-1)?.focus();
  else if (key === "x") currentRow()?.querySelector("input[data-select]")?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  else {
    const control = controlFor(key);
    if (!control) return false;
    activate(control);
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const pressesButton = (key === "Enter" || key === " ") && target.matches("form button");
  if (pressesButton || (key === "Enter" && target.matches("form input"))) {
    // Focus survives a swap, so a held Enter would decide item after item.
    if (event.repeat || (pressesButton && !isSeen())) event.preventDefault();
  } else if (key === "Escape") {
    if (target.matches(textFields)) target.blur();
    for (const menu of all("details.menu[open]")) one("summary", menu)?.click();
  } else if (root.dataset.keys !== "off" && !target.matches(textFields) && !one("dialog[open]") && runShortcut(event)) {
    event.preventDefault();
  }
});

on("click", "[data-help]", showHelp);
