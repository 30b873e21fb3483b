// Selection, confirmation, and protection against sending a form twice.
import { all, on, one, onRender } from "./dom.js";
import { isSeen } from "./requests.js";

const resendAfterMs = 5000;

/** @type {WeakMap<HTMLFormElement, number>} */
let sentAt = new WeakMap();
/** @type {HTMLFormElement | null} */
let confirmed = null;

/**
 * @param {Element} form
 * @param {string} selector
 */
const boxes = (form, selector) => /** @type {HTMLInputElement[]} */ (all(`${selector}:enabled`, form));

/** @param {Element} form */
const selectedCount = (form) => boxes(form, "[data-select]:checked").length;

function showSelection() {
  for (const form of all("form:has([data-select])")) {
    const count = selectedCount(form);
    const total = boxes(form, "[data-select]").length;
    for (const label of all("[data-selected-count]", form)) label.textContent = `${count.toLocaleString("en")} selected`;
    for (const box of boxes(form, "[data-select-all]")) {
      box.checked = count > 0 && count === total;
      box.indeterminate = count > 0 && count < total;
    }
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 * @param {string} question
 */
function confirmThenSubmit(form, submitter, question) {
  const dialog = /** @type {HTMLDialogElement} */ (one("#confirm"));
  const accept = /** @type {HTMLElement} */ (one("[data-confirm-accept]", dialog));
  one("#confirm-question")?.replaceChildren(question.replaceAll("{count}", String(selectedCount(form))));
  accept.textContent = one("[data-label]", submitter ?? form)?.textContent ?? "Continue";
  accept.onclick = () => {
    dialog.close();
    confirmed = form;
    try {
      form.requestSubmit(submitter);
    } finally {
      confirmed = null;
    }
  };
  dialog.showModal();
}

/** @param {Event} event */
function stop(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** @param {SubmitEvent} event */
function guardSubmit(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const question = event.submitter?.dataset.confirm ?? form.getAttribute("data-confirm");
  if (question && confirmed !== form) {
    stop(event);
    confirmThenSubmit(form, event.submitter, question);
  } else if (!form.hasAttribute("data-htmx-powered") && form.getAttribute("method") === "post") {
    if (event.timeStamp - (sentAt.get(form) ?? -Infinity) < resendAfterMs) stop(event);
    else sentAt.set(form, event.timeStamp);
  }
}

/**
 * The second half of a double click may land on the next item's button.
 * @param {MouseEvent} event
 */
function guardDoubleClick(event) {
  const onButton = event.target instanceof Element && event.target.closest("form button");
  if (onButton && event.detail > 1 && !isSeen()) stop(event);
}

document.addEventListener("submit", guardSubmit, { capture: true });
document.addEventListener("click", guardDoubleClick, { capture: true });
addEventListener("pageshow", () => (sentAt = new WeakMap()));

on("change", "[data-select-all]", (element) => {
  const { form, checked } = /** @type {HTMLInputElement} */ (element);
  if (form) for (const box of boxes(form, "[data-select]")) box.checked = checked;
  showSelection();
});
on("change", "[data-select]", showSelection);
on("change", "form[data-autosubmit] :is(select, [type=checkbox], [type=radio], [list])", (field) => field.closest("form")?.requestSubmit());
onRender(showSelection);
