// Tells the server what this page shows, so that its answer can say who has done what to that since.
import { all, one } from "./dom.js";
import { isWrite } from "./requests.js";

// Proxies commonly refuse a header of more than 8 KB.
const longestHeader = 4000;

/**
 * Returns the header that names what the elements are about.
 * @param {HTMLElement[]} elements
 * @returns {Record<string, string>}
 */
export function shownHeader(elements) {
  const ids = new Set(elements.flatMap((element) => JSON.parse(element.dataset.about ?? "[]")));
  if (ids.size === 0) return {};
  let header = `revision=${one("#shell")?.dataset.shownAt}`;
  for (const id of ids) {
    const pair = `&about=${encodeURIComponent(id)}`;
    if (header.length + pair.length <= longestHeader) header += pair;
  }
  return { "X-Stale-Shown": header };
}

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  if (!ctx.request || !isWrite(ctx)) return;
  const own = ctx.sourceElement.closest("[data-about]");
  Object.assign(ctx.request.headers, shownHeader(own instanceof HTMLElement ? [own] : all("[data-about]")));
});
