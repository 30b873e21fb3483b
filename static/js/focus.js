// Keeps the keyboard's place when the page is replaced. htmx itself does so for elements with an id.
import { announce, idOf, one, visible } from "./dom.js";

let lastFocused = "";

/** @param {Element | null} element */
function selectorFor(element) {
  if (!element?.closest("main")) return "";
  const attribute = ["data-key", "href", "name"].find((name) => element.hasAttribute(name));
  if (!attribute) return "";
  /** @param {string} name */
  const test = (name) => (element.hasAttribute(name) ? `[${name}="${CSS.escape(element.getAttribute(name) ?? "")}"]` : "");
  // The same button of another row must not get the focus, or the next key would act on that row.
  const row = element.closest("[data-row][id]");
  const scope = row ? `#${CSS.escape(idOf(row))}` : "main";
  return `${scope} ${element.localName}${test(attribute)}${element.matches("button") ? test("value") : ""}`;
}

function revealCurrentRow() {
  one("[data-resume]")?.scrollIntoView({ block: "nearest" });
  const row = one(".split-list [aria-current]")?.closest("[data-row]");
  const list = row?.closest(".split-list");
  if (!row || !list) return;
  const offset = row.getBoundingClientRect().top - list.getBoundingClientRect().top;
  list.scrollTop += offset - (list.clientHeight - row.clientHeight) / 2;
}

document.addEventListener("htmx:before:swap", () => {
  lastFocused = selectorFor(document.activeElement);
});

document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (!ctx.request) return;
  revealCurrentRow();
  const [invalid] = visible('[aria-invalid="true"]');
  if (invalid) {
    invalid.focus();
  } else if (document.activeElement === document.body) {
    const same = lastFocused ? visible(lastFocused) : [];
    (same.length === 1 ? same[0] : one("main"))?.focus({ preventScroll: true });
  }
  // A live region that arrives together with its text is not read out.
  requestAnimationFrame(() => announce(one(".flash p")?.textContent ?? document.title));
});

revealCurrentRow();
