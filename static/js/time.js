// Rewrites the server's UTC times in the reader's own zone.
import { all, onRender } from "./dom.js";

const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;

const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const calendarDay = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** @param {number} moment */
function fromNow(moment) {
  const offset = moment - Date.now();
  const distance = Math.abs(offset);
  if (distance < minute) return "just now";
  if (distance < hour) return relative.format(Math.trunc(offset / minute), "minute");
  if (distance < day) return relative.format(Math.trunc(offset / hour), "hour");
  if (distance < 30 * day) return relative.format(Math.trunc(offset / day), "day");
  return date.format(moment);
}

function showTimes(onPaper = false) {
  for (const element of all("time[data-time]")) {
    const moment = Date.parse(element.getAttribute("datetime") ?? "");
    if (Number.isNaN(moment)) continue;
    element.title = (element.dataset.time === "day" ? calendarDay : exact).format(moment);
    const text = onPaper || element.dataset.time !== "relative" ? element.title : fromNow(moment);
    if (element.textContent !== text) element.textContent = text;
  }
}

onRender(() => showTimes());
setInterval(showTimes, minute);
addEventListener("beforeprint", () => showTimes(true));
addEventListener("afterprint", () => showTimes());

// A field for a date and time means UTC unless the form says otherwise.
onRender(() => {
  const zone = exact.resolvedOptions().timeZone;
  for (const field of all("input[data-zone]")) field.setAttribute("value", zone);
  for (const label of all("[data-zone-name]")) label.textContent = zone.replaceAll("_", " ");
});
