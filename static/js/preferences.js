// The choices that theme.js restores.
import { all, on, onRender, root } from "./dom.js";

const themes = ["system", "light", "dark"];

function show() {
  for (const label of all("[data-theme-name]")) label.textContent = root.dataset.theme ?? "system";
  for (const box of all("[data-keys-toggle]")) /** @type {HTMLInputElement} */ (box).checked = root.dataset.keys !== "off";
}

/**
 * @param {"theme" | "keys"} name
 * @param {string} value
 */
function remember(name, value) {
  root.dataset[name] = value;
  show();
  try {
    localStorage.setItem(`stale.${name}`, value);
  } catch {
    // Storage is blocked: the choice lasts until the next load.
  }
}

on("click", "[data-theme-toggle]", () => remember("theme", themes[themes.indexOf(root.dataset.theme ?? "system") + 1] ?? "system"));
on("change", "[data-keys-toggle]", () => remember("keys", root.dataset.keys === "off" ? "on" : "off"));
onRender(show);
