import { all, one } from "./dom.js";

/**
 * Shows one of the banners that the layout holds, hidden.
 * @param {"failed" | "offline" | "expired" | "outdated" | "held" | "restored" | "unsaved"} name
 * @param {boolean} shown
 * @param {(Node | string)[]} detail
 */
export function setBanner(name, shown, ...detail) {
  for (const banner of all(`[data-banner="${name}"]`)) {
    one("[data-banner-detail]", banner)?.replaceChildren(...detail);
    banner.hidden = !shown;
  }
}
