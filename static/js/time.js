// Rewrites times in the reader's style. They stay in the workspace's time zone.
import { all, onRender } from "./dom.js";

const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;

const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });

/** @type {Map<string, {date: Intl.DateTimeFormat, exact: Intl.DateTimeFormat}>} */
const formatsByZone = new Map();

/** @param {string} timeZone */
function formatsIn(timeZone) {
  const formats = formatsByZone.get(timeZone) ?? {
    date: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone }),
    exact: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long", timeZone }),
  };
  formatsByZone.set(timeZone, formats);
  return formats;
}

/**
 * @param {number} moment
 * @param {Intl.DateTimeFormat} date
 */
function fromNow(moment, date) {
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
    const { date, exact } = formatsIn(element.dataset.zone ?? "UTC");
    element.title = (element.dataset.time === "day" ? date : exact).format(moment);
    const text = onPaper || element.dataset.time !== "relative" ? element.title : fromNow(moment, date);
    if (element.textContent !== text) element.textContent = text;
  }
}

onRender(() => showTimes());
setInterval(showTimes, minute);
addEventListener("beforeprint", () => showTimes(true));
addEventListener("afterprint", () => showTimes());
