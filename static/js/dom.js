export const root = document.documentElement;

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement[]}
 */
export const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement | null}
 */
export const one = (selector, within = document) => within.querySelector(selector);

/** @param {string} selector */
export const visible = (selector) => all(selector).filter((element) => element.checkVisibility());

/**
 * On a form with a field named "id", the id property is that field.
 * @param {Element} element
 */
export const idOf = (element) => element.getAttribute("id") ?? "";

/**
 * Finds the element of another copy of the page that has the same id.
 * @param {Element} element
 * @param {ParentNode} within
 */
export const counterpart = (element, within) => (idOf(element) ? one(`#${CSS.escape(idOf(element))}`, within) : null);

/** @param {string} html */
export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/**
 * Handles an event on matching elements, present or future.
 * @param {string} type
 * @param {string} selector
 * @param {(element: HTMLElement) => void} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, ({ target }) => {
    const element = target instanceof Element && target.closest(selector);
    if (element instanceof HTMLElement) handle(element);
  });
}

/**
 * Runs now, and again whenever part of the page is replaced.
 * @param {() => void} run
 */
export function onRender(run) {
  run();
  document.addEventListener("htmx:after:swap", run);
}

/**
 * Tells a screen reader.
 * @param {string} message
 */
export function announce(message) {
  one("#announcer")?.replaceChildren(message);
}
