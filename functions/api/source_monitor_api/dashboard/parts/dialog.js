// One question at a time, in the browser's own modal dialog, which traps focus and gives it back.

import { h, redraw } from "../core/dom.js";

let current = null;

/** Resolves to the form's fields, or to null if the person backs out. Fields that change come as a function. */
export function ask({ title, text, fields, confirm, cancel = "Cancel", danger = false }) {
  return new Promise((resolve) => {
    current = { title, text, fields, confirm, cancel, danger, resolve, answer: null };
    redraw();
  });
}

export function closeDialog() {
  current?.resolve(current.answer);
  current = null;
}

export function dialogView() {
  if (!current) return null;
  const { title, text, fields, confirm, cancel, danger } = current;
  const close = ({ target }) => target.closest("dialog").close();
  const submit = (event) => {
    current.answer = Object.fromEntries(new FormData(event.target));
    close(event);
  };
  return h(
    "dialog",
    { "aria-labelledby": "question", created: (dialog) => dialog.showModal(), onclose: closeDialog },
    h(
      "form.stack",
      { onsubmit: submit },
      h("h2", { id: "question" }, title),
      text && h("p.muted", text),
      typeof fields === "function" ? fields() : fields,
      h(
        "div.row.end",
        h("button.button", { type: "button", onclick: close }, cancel),
        h("button.button", { class: danger ? "destructive" : "primary" }, confirm),
      ),
    ),
  );
}
