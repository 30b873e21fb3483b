// The open review item: colleagues are told that it is in hand, and its buttons say when the wording is edited.
import { all, on, one, onRender } from "./dom.js";

// A third of the time after which the server forgets.
const heartbeatMs = 15000;

function beat() {
  const url = one("[data-heartbeat]")?.dataset.heartbeat;
  // A lost beat only lets a colleague open the same item, and the live banner reports an outage.
  if (url && !document.hidden) fetch(url, { method: "POST", headers: { "X-Stale-Live": "1" } }).catch(() => {});
}

function relabel() {
  const field = one("textarea[data-wording]");
  if (!(field instanceof HTMLTextAreaElement) || !field.form) return;
  const edited = field.value !== field.defaultValue || field.dataset.wording === "edited";
  for (const button of all("[data-edited-label]", field.form)) {
    const label = one("[data-label]", button) ?? button;
    button.dataset.plainLabel ??= label.textContent;
    label.textContent = (edited ? button.dataset.editedLabel : button.dataset.plainLabel) ?? "";
  }
}

on("input", "textarea[data-wording]", relabel);
onRender(relabel);
document.addEventListener("visibilitychange", beat);
setInterval(beat, heartbeatMs);
