// Evaluated in the page. Each function returns null until what it looks for is there.
(() => {
  const controls = "a[href], button, summary, label, input, select, textarea";

  /** @param {string | null | undefined} text */
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

  /**
   * @param {string} selector
   * @param {ParentNode} [within]
   * @returns {HTMLElement[]}
   */
  function visible(selector, within = document) {
    try {
      return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]).filter((element) => element.checkVisibility());
    } catch {
      return []; // Text that is not a selector.
    }
  }

  /** @param {HTMLElement} element */
  function nameOf(element) {
    const label = /** @type {HTMLInputElement} */ (element).labels?.[0] ?? element.querySelector("[data-label]");
    return tidy(element.ariaLabel ?? /** @type {HTMLElement} */ (label ?? element).innerText);
  }

  /**
   * An exact name wins over a selector, and that over part of a name; the page's own content over the sidebar.
   * @param {string} target
   * @param {string} among
   */
  function find(target, among) {
    const scope = document.querySelector("dialog[open]") ?? document;
    const candidates = [...visible(`main :is(${among})`, scope), ...visible(among, scope)];
    const byName = candidates.find((element) => nameOf(element) === target);
    const bySelector = /^[A-Z]/.test(target) ? undefined : visible(target, scope)[0];
    return byName ?? bySelector ?? candidates.find((element) => nameOf(element).includes(target));
  }

  const state = document.documentElement.dataset;
  const idle = document.readyState === "complete" && !("busy" in state);
  const page = /** @type {Window & {strayClickGuard?: {missed: boolean, armed: AbortController}}} */ (window);

  /**
   * Finds a control, and a point at which nothing covers it.
   * @param {string} target
   */
  function reach(target) {
    const element = find(target, controls);
    if (!idle || !element || element.matches(":disabled")) return null;
    for (const block of /** @type {const} */ (["nearest", "center"])) {
      element.scrollIntoView({ block, inline: "nearest" });
      for (const box of element.getClientRects()) {
        const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
        if (element.contains(document.elementFromPoint(x, y))) return { element, point: { x, y } };
      }
    }
    return null;
  }

  /**
   * Keeps the next click from the page if any part of it lands outside the element.
   * @param {HTMLElement} element
   */
  function withholdStrayClick(element) {
    page.strayClickGuard?.armed.abort();
    const guard = { missed: false, armed: new AbortController() };
    page.strayClickGuard = guard;
    /** @param {Event} event */
    function check(event) {
      guard.missed ||= !event.composedPath().includes(element);
      if (guard.missed) {
        event.preventDefault();
        event.stopImmediatePropagation();
      }
      if (event.type === "click") guard.armed.abort();
    }
    for (const type of ["mousedown", "mouseup", "click"]) addEventListener(type, check, { capture: true, signal: guard.armed.signal });
  }

  return {
    idle: () => idle || null,
    seen: () => (idle && !("unseen" in state)) || null,
    /** @param {string} selector */
    count: (selector) => (idle ? visible(selector).length : null),
    /** @param {string} selector */
    gone: (selector) => (idle && visible(selector).length === 0) || null,
    /** @param {string} selector */
    text: (selector) => (idle ? (visible(selector)[0]?.innerText.trim() ?? null) : null),
    /** @param {string} text */
    has: (text) => (idle && tidy(document.body.innerText).includes(tidy(text))) || null,
    /** @param {string} text */
    lacks: (text) => (idle && !tidy(document.body.innerText).includes(tidy(text))) || null,
    url: () => (idle ? location.pathname + location.search : null),
    /** @param {string} part */
    at: (part) => (idle && location.href.includes(part)) || null,

    /** @param {string} target */
    point: (target) => reach(target)?.point ?? null,
    /** @param {string} target */
    aim(target) {
      const found = reach(target);
      if (found) withholdStrayClick(found.element);
      return found?.point ?? null;
    },
    missed() {
      if (!idle) return null;
      const missed = page.strayClickGuard?.missed ?? false;
      page.strayClickGuard?.armed.abort();
      return missed;
    },

    /** @param {string} target */
    value: (target) => (idle ? (/** @type {HTMLInputElement=} */ (find(target, "input, textarea, select"))?.value ?? null) : null),

    /**
     * @param {string} target
     * @param {string} value
     */
    fill(target, value) {
      const field = /** @type {HTMLInputElement | HTMLSelectElement | undefined} */ (find(target, "input, textarea, select"));
      if (!idle || !field) return null;
      const choice = field instanceof HTMLSelectElement ? [...field.options].find((option) => [option.value, option.text].includes(value))?.value : value;
      if (choice === undefined) return null;
      field.focus();
      field.value = choice;
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
      return true;
    },

    /** @param {string[]} pairs Each is a file's name, and then its bytes in Base64. */
    attach(...pairs) {
      const field = /** @type {HTMLInputElement | undefined} */ (visible("input[type=file]")[0]);
      if (!idle || !field) return null;
      const chosen = new DataTransfer();
      for (let at = 0; at < pairs.length; at += 2) {
        const bytes = Uint8Array.from(atob(pairs[at + 1] ?? ""), (byte) => byte.charCodeAt(0));
        chosen.items.add(new File([bytes], pairs[at] ?? ""));
      }
      field.files = chosen.files;
      field.dispatchEvent(new Event("change", { bubbles: true }));
      return true;
    },
  };
})()
