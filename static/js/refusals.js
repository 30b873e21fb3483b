// Puts a refusal in front of the person, wherever they had scrolled to. After a conflict the page holds
// something other than what they decided on, so a dialog keeps them from deciding again until they close it.
import { all, counterpart, on, one, parse } from "./dom.js";
import { isWrite, markUnseen } from "./requests.js";

/** Whether the answer that is being drawn has other evidence than the page that sent the form. */
let evidenceReplaced = false;

/**
 * Shows copies of the elements, or texts, in the dialog.
 * @param {(Element | string)[]} parts
 */
export function interrupt(...parts) {
  const dialog = /** @type {HTMLDialogElement} */ (one("#refusal"));
  const copies = parts.map((part) => (typeof part === "string" ? part : part.cloneNode(true)));
  one("#refusal-detail")?.replaceChildren(...copies);
  dialog.showModal();
  one("#refusal-title")?.focus();
}

/** @param {HTMLElement | null} refusal */
function reveal(refusal) {
  if (!refusal) return;
  refusal.focus({ preventScroll: true });
  refusal.scrollIntoView({ block: "nearest" });
}

function showRefusal() {
  const conflict = one("main [data-refusal=conflict]");
  const meanwhile = all("#meanwhile > *");
  if (conflict) {
    // A conflict that lists what moved needs no second list.
    interrupt(conflict, ...(one("li", conflict) ? [] : meanwhile));
  } else if (evidenceReplaced) {
    interrupt("This has changed since you opened it, and the page now shows the new version.", ...meanwhile);
  } else if (!one('[aria-invalid="true"]')) {
    reveal(one("main [data-refusal]"));
  }
}

// A form can come back for another reason, such as a missing note, and be about a newer version all the same.
document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
  evidenceReplaced = false;
  if (!isWrite(ctx) || ctx.response?.raw.redirected) return;
  const answer = parse(ctx.text);
  evidenceReplaced = all("[data-evidence]").some((evidence) => {
    const fresh = counterpart(evidence, answer);
    return fresh !== null && fresh.dataset.evidence !== evidence.dataset.evidence;
  });
});

document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (isWrite(ctx)) showRefusal();
});

// The close event comes a moment later than the closing, and a key pressed in between must not decide.
document.addEventListener("cancel", markUnseen, { capture: true });
on("click", "#refusal [data-close]", markUnseen);

document.addEventListener(
  "close",
  ({ target }) => {
    if (target !== one("#refusal")) return;
    one("#refusal-detail")?.replaceChildren();
    if (evidenceReplaced) scrollTo(0, 0);
    evidenceReplaced = false;
    reveal(one("main [data-refusal]"));
  },
  { capture: true },
);
