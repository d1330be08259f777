// The imports of the last 29 days. Previews are among them, since they too have rows to look at.

import { h } from "../core/dom.js";
import { ago, number, plural } from "../core/format.js";
import { card, pagination } from "./layout.js";
import { badge } from "./source-bits.js";
import { loaded } from "./states.js";

const STATES = { running: ["", "info", "Running"], failed: ["bad", "cross", "Stopped"], done: ["good", "check", "Done"] };

function importView(run) {
  const created = `${number(run.created)} ${run.dry_run ? "new" : "added"}`;
  const counts = `${created}, ${plural(run.duplicate, "duplicate")}, ${number(run.rejected)} rejected`;
  return h(
    "li.entry",
    { key: run.id },
    h(
      "span.what",
      h("a.name", { href: `#/imports/${run.id}` }, run.name ?? plural(run.total, "row")),
      h("span.muted.small", `${counts} · `, ago(run.requested_at)),
    ),
    run.dry_run && run.status === "done" ? badge("", "info", "Preview") : badge(...STATES[run.status]),
  );
}

export function pastImports(pager) {
  if (pager.data?.length === 0 && pager.number === 1) return null;
  return card(
    "Past imports",
    null,
    loaded(pager, (runs) => h("ul.rows", runs.map(importView)), 2),
    pagination(pager),
  );
}
