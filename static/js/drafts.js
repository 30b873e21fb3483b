// Keeps what is typed into a form until the server has taken it, through reloads and other pages of this tab.
import { setBanner } from "./banner.js";
import { all, idOf, on, one, onRender } from "./dom.js";
import { isWrite } from "./requests.js";

/**
 * @typedef {HTMLInputElement | HTMLTextAreaElement} TextField
 *
 * @typedef {object} Draft
 * @property {string} form The form's key.
 * @property {string} field The field's id, or else its name.
 * @property {string} label
 * @property {string} text
 * @property {string} original What the field held before it was edited.
 * @property {string[]} pages The paths under which its page is known.
 *
 * @typedef {object} Drafts
 * @property {string} person
 * @property {Draft[]} unsent
 * @property {Draft[]} lastSent What an undo brings back.
 */

const storageKey = "stale.drafts";
const postedForms = '#shell form[method="post"]';
const keptTypes = ["textarea", "text", "email", "url", "number", "date", "datetime-local"];

/** @type {Drafts} */
let drafts = load();

/**
 * The fields in which a draft has replaced text from the server.
 * @type {WeakSet<TextField>}
 */
const overwritten = new WeakSet();

/** @returns {Drafts} */
function load() {
  const person = one("#shell")?.dataset.person ?? "";
  try {
    const stored = JSON.parse(sessionStorage.getItem(storageKey) ?? "null");
    if (stored?.person === person) return stored;
  } catch {
    // Storage is blocked, so nothing is left from before this load.
  }
  return { person, unsent: [], lastSent: [] };
}

function save() {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(drafts));
  } catch {
    // Storage is blocked or full: the drafts last until the next load.
  }
}

/**
 * A secret is typed into a password field, or into one that the browser is told not to remember.
 * @param {Element} element
 * @returns {element is TextField}
 */
function isKept(element) {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  const inPostedForm = element.closest(postedForms) !== null;
  return inPostedForm && element.name !== "" && keptTypes.includes(element.type) && element.autocomplete !== "off";
}

/** @param {ParentNode} within */
const keptFields = (within) => all("input, textarea", within).filter(isKept);

/** @param {string} address */
const pathOf = (address) => new URL(address, location.href).pathname;

/** @param {Element | null} form */
const keyOf = (form) => form?.getAttribute("data-draft") ?? pathOf(form?.getAttribute("action") ?? "");

/**
 * @param {Draft} draft
 * @param {TextField} field
 */
const belongsIn = (draft, field) => draft.form === keyOf(field.form) && draft.field === (idOf(field) || field.name);

/** @param {TextField} field */
const draftOf = (field) => drafts.unsent.find((draft) => belongsIn(draft, field));

/** @param {Element} form */
const draftsIn = (form) => keptFields(form).flatMap((field) => draftOf(field) ?? []);

/** The first path names what is shown, even where the address could show something else. */
const pagePaths = () => [pathOf(one("#shell")?.dataset.refresh ?? ""), location.pathname];

/**
 * Whether something has been typed into a form, on this page or another, and not sent.
 * @param {string} formKey
 */
export const hasDraft = (formKey) => drafts.unsent.some((draft) => draft.form === formKey);

/** @param {Draft[]} unwanted */
function forget(unwanted) {
  drafts.unsent = drafts.unsent.filter((draft) => !unwanted.includes(draft));
  save();
}

/** @param {TextField} field */
function remember(field) {
  const earlier = draftOf(field);
  const original = earlier?.original ?? field.defaultValue;
  drafts.unsent = drafts.unsent.filter((draft) => draft !== earlier);
  if (field.value !== original) {
    drafts.unsent.push({
      form: keyOf(field.form),
      field: idOf(field) || field.name,
      label: field.ariaLabel ?? field.labels?.[0]?.textContent ?? field.name,
      text: field.value,
      original,
      pages: pagePaths(),
    });
  }
  save();
}

/**
 * @param {TextField} field
 * @param {string} text
 */
function fill(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function restore() {
  for (const field of keptFields(document)) {
    const draft = draftOf(field);
    if (!draft || field.value === draft.text) continue;
    if (field.defaultValue !== "") overwritten.add(field);
    fill(field, draft.text);
    field.closest("details")?.toggleAttribute("open", true);
  }
  setBanner("restored", restoredFields().length > 0);
  showStranded();
}

const restoredFields = () => keptFields(document).filter((field) => overwritten.has(field) && draftOf(field));

/** Returns the drafts of this page that it no longer has a field for, and does not show itself. */
function stranded() {
  const fields = keptFields(document);
  const here = pagePaths();
  const covered = one("[data-drafts-under]")?.dataset.draftsUnder;
  const shown = all("[data-unsaved]").map((element) => element.dataset.unsaved);
  return drafts.unsent.filter((draft) => {
    const isHere = draft.pages.some((path) => here.includes(path)) || (covered && draft.form.startsWith(covered));
    const isShown = shown.includes(draft.text) || fields.some((field) => belongsIn(draft, field));
    return isHere && !isShown && draft.text.trim() !== "";
  });
}

function showStranded() {
  const entries = stranded().map((draft) => {
    const entry = document.createElement("p");
    entry.dir = "auto";
    entry.textContent = `${draft.label}: ${draft.text}`;
    return entry;
  });
  // Drawing the same text again would clear a selection that is about to be copied.
  const detail = one('[data-banner="unsaved"] [data-banner-detail]');
  const text = entries.map((entry) => entry.textContent).join("");
  if (detail?.textContent !== text) setBanner("unsaved", entries.length > 0, ...entries);
}

/**
 * Lets go of what a form has delivered, or brings back what the last one did if this one undid that.
 * @param {Element} form
 * @param {HTMLElement | null} submitter
 */
function settle(form, submitter) {
  if (submitter?.hasAttribute("data-undo")) {
    const undone = drafts.lastSent.filter((draft) => form.closest("#flash") || draft.form === keyOf(form));
    drafts.unsent.push(...undone);
    drafts.lastSent = [];
  } else {
    drafts.lastSent = submitter?.hasAttribute("data-keeps-draft") ? [] : draftsIn(form);
  }
  forget(drafts.lastSent);
}

/** @type {{form: Element, submitter: HTMLElement | null} | null} */
let submitted = null;

// Listening on the window puts this after whatever takes the form over or holds it back.
addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.matches(postedForms) || event.defaultPrevented) return;
  if (keyOf(form) === "/logout") drafts = { person: "", unsent: [], lastSent: [] };
  // The script never sees this form's answer. A refusal comes back filled in.
  settle(form, event.submitter);
});

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (!isWrite(ctx)) return;
  const form = ctx.sourceElement.closest("form");
  submitted = form && { form, submitter: ctx.request?.submitter ?? null };
});

document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
  if (!submitted || !isWrite(ctx) || !ctx.response?.raw.ok) return;
  settle(submitted.form, submitted.submitter);
  submitted = null;
});

// A preview comes back with its fields filled in, and a form that changed nothing says so. Neither saved the text.
document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (!isWrite(ctx) || !ctx.response?.raw.ok) return;
  const fields = ctx.response.raw.redirected ? [] : keptFields(document);
  const nothingDone = one("#flash[data-unapplied]") !== null;
  const unsaved = drafts.lastSent.filter(
    (draft) => nothingDone || fields.some((field) => belongsIn(draft, field) && field.value === draft.text),
  );
  drafts.unsent.push(...unsaved);
  drafts.lastSent = drafts.lastSent.filter((draft) => !unsaved.includes(draft));
  save();
});

on("input", "input, textarea", (field) => {
  if (isKept(field)) remember(field);
});

on("click", "form [data-discard]", (button) => forget(draftsIn(button.closest("form") ?? button)));

on("click", '[data-banner="unsaved"] [data-discard]', () => {
  forget(stranded());
  showStranded();
});

on("click", '[data-banner="restored"] [data-discard]', () => {
  for (const field of restoredFields()) {
    forget(drafts.unsent.filter((draft) => belongsIn(draft, field)));
    fill(field, field.defaultValue);
  }
  setBanner("restored", false);
});

onRender(restore);
