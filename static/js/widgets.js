import { all, announce, on, one, onRender } from "./dom.js";

const showCopiedMs = 2000;

on("click", "[data-copy]", async (button) => {
  const source = one("pre", button.parentElement ?? button);
  const label = one("[data-label]", button) ?? button;
  try {
    await navigator.clipboard.writeText(button.dataset.copy || (source?.textContent ?? ""));
    label.textContent = "Copied";
  } catch {
    // There is no clipboard over plain HTTP.
    if (source) getSelection()?.selectAllChildren(source);
    label.textContent = source ? "Selected" : "Could not copy";
  }
  announce(label.textContent);
  setTimeout(() => (label.textContent = "Copy"), showCopiedMs);
});

on("click", "[data-dismiss]", (button) => button.parentElement?.toggleAttribute("hidden", true));
on("click", "[data-close]", (button) => button.closest("dialog")?.close());
on("click", "[data-print]", () => print());
on("click", "[data-reload]", () => {
  // The browser would return to the form, with the new version out of sight above it.
  scrollTo(0, 0);
  location.reload();
});

document.addEventListener("click", (event) => {
  for (const menu of all("details.menu[open]")) {
    if (!event.composedPath().includes(menu)) menu.removeAttribute("open");
  }
});

// A picture that is wider than its frame opens with the node that it is about in view.
const pictureMarginPx = 12;
const placed = new WeakSet();
onRender(() => {
  const focus = one(".picture [aria-current]");
  const frame = focus?.closest(".picture");
  if (!focus || !frame || placed.has(frame)) return;
  placed.add(frame);
  frame.scrollLeft += Math.max(0, focus.getBoundingClientRect().right + pictureMarginPx - frame.getBoundingClientRect().right);
});
