// The selection in the list of sources, and what can be done to it.

import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { listed, number, plural } from "../core/format.js";
import { actionButton, field } from "./controls.js";
import { ask } from "./dialog.js";
import { toast } from "./toasts.js";

const ACTIONS = {
  fetch: ["Fetch", "Queued"],
  reset: ["Reset health", "Reset"],
  activate: ["Activate", "Activated"],
  deactivate: ["Deactivate", "Deactivated"],
  tag: ["Tag", "Tagged"],
  untag: ["Untag", "Untagged"],
  delete: ["Delete", "Deleted"],
};

// These outlive the page, so that a job is still reported when the person comes back.
const jobs = new Map();

export const hasJobs = () => jobs.size > 0;

/** Says whether one has finished. */
export async function followJobs() {
  const running = jobs.size;
  await Promise.all(
    [...jobs].map(async ([id, followed]) => {
      const { status, counts, detail } = await get(`/v1/jobs/${id}`);
      followed.changed = counts.changed;
      if (status === "running" || !jobs.delete(id)) return;
      const left = ["refused", "missing"].filter((why) => counts[why]).map((why) => `; ${number(counts[why])} ${why}`);
      const result = `${ACTIONS[followed.action][1]} ${plural(counts.changed, "source")}${left.join("")}`;
      if (status === "failed") toast("bad", `${result}, and then the job failed: ${detail}`);
      else toast(counts.refused ? "warn" : "good", result);
    }),
  );
  return jobs.size < running;
}

export function jobsView() {
  return [...jobs].map(([key, { action, changed }]) =>
    h("p.job.working", { key, role: "status" }, `${ACTIONS[action][1]} ${plural(changed, "source")} so far…`),
  );
}

export class Selection {
  ids = new Set();
  // Every source that the filter matches, on all pages.
  everything = false;

  clear() {
    this.ids.clear();
    this.everything = false;
  }

  has(id) {
    return this.everything || this.ids.has(id);
  }

  #set(sources, chosen, page) {
    if (this.everything) this.ids = new Set(page.map(({ id }) => id));
    this.everything = false;
    for (const { id } of sources) this.ids[chosen ? "add" : "delete"](id);
  }

  checkbox(label, sources, page) {
    const count = sources.filter(({ id }) => this.has(id)).length;
    return h("input", {
      type: "checkbox",
      "aria-label": label,
      "data-writes": true,
      checked: count > 0 && count === sources.length,
      indeterminate: count > 0 && count < sources.length,
      onchange: ({ target }) => this.#set(sources, target.checked, page),
    });
  }

  async #act(action, filter, described) {
    const [label] = ACTIONS[action];
    const byFilter = Object.keys(filter).length ? { filter } : { all: true };
    const target = this.everything ? byFilter : { ids: [...this.ids] };
    const needsTags = action.endsWith("tag");
    const danger = action === "delete";
    const answer =
      !(needsTags || danger || this.everything) ||
      (await ask({
        title: `${label}${action === "reset" ? " of" : ""} ${described}?`,
        text: danger && "Their items and logs are deleted too. This cannot be undone.",
        fields: needsTags && field("Tags", "Separated by commas.", { name: "tags", required: true }),
        confirm: label,
        danger,
      }));
    if (!answer) return;
    const job = await send("POST", "/v1/sources/bulk", { action, ...target, tags: listed(answer.tags ?? "") });
    jobs.set(job.id, { action, changed: 0 });
    this.clear();
    document.querySelector("main").focus({ preventScroll: true });
  }

  view(filter, hasPages) {
    if (!this.everything && !this.ids.size) return null;
    const all = Object.keys(filter).length ? "all matching sources" : "all sources";
    const described = this.everything ? all : plural(this.ids.size, "source");
    return h(
      "div.bulk",
      { role: "group", "aria-label": "Bulk actions" },
      h(
        "div.row",
        h("strong", { role: "status" }, `Selected ${described}`),
        hasPages && !this.everything && h("button.link", { onclick: () => (this.everything = true) }, `Select ${all}`),
        h("button.link", { onclick: () => this.clear() }, "Clear"),
      ),
      h(
        "div.row",
        Object.entries(ACTIONS).map(([action, [label]]) =>
          actionButton({ label, style: action === "delete" && "danger" }, () => this.#act(action, filter, described)),
        ),
      ),
    );
  }
}
