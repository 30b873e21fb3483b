// Tells a form that filters by date which time zone its dates are in.
import { all, onRender } from "./dom.js";

onRender(() => {
  for (const field of all("input[data-utc-offset]")) field.setAttribute("value", String(-new Date().getTimezoneOffset()));
});
