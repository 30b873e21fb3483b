// A passage selected in a message is copied into the form that makes it a fact.
import { on, one } from "./dom.js";

document.addEventListener("selectionchange", () => {
  const [selection, text, field] = [getSelection(), one("[data-passages]"), one("textarea[data-passage]")];
  if (!selection || !(field instanceof HTMLTextAreaElement) || !text?.contains(selection.anchorNode) || !text.contains(selection.focusNode)) return;
  field.value = selection.toString().trim() || field.value;
});

// Says at once what the server would say after the whole upload.
on("change", "input[data-max-bytes]", (element) => {
  const input = /** @type {HTMLInputElement} */ (element);
  const limit = Number(input.dataset.maxBytes);
  const size = [...(input.files ?? [])].reduce((sum, file) => sum + file.size, 0);
  input.setCustomValidity(size > limit ? `An upload can hold ${limit / 2 ** 20} MB in all. Send less at a time.` : "");
  input.reportValidity();
});
