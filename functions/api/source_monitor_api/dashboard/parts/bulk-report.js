// How far a bulk action has come, and what became of it.

import { h } from "../core/dom.js";
import { number, plural } from "../core/format.js";
import { followJob, runningJobs } from "../core/jobs.js";
import { sourceLink } from "./source-bits.js";
import { toast } from "./toasts.js";

const LEFT_OUT = { skipped: "no longer matched", missing: "no longer existed", refused: "refused" };

const progress = (done, { counts }) => `${done} ${plural(counts.changed, "source")}`;

/** `done` is the action's verb, and `needless` says why a source had no need of it. */
export function followBulkJob(started, { done, needless = "needed no change" }) {
  function report(job) {
    const { status, counts, detail } = job;
    const others = Object.entries({ unchanged: needless, ...LEFT_OUT }).filter(([name]) => counts[name]);
    const result = [progress(done, job), ...others.map(([name, why]) => `${number(counts[name])} ${why}`)].join("; ");
    if (status === "failed") return toast("bad", `${result}, and then the job failed: ${detail}`);
    if (!counts.refused) return toast(counts.changed ? "good" : "warn", result);
    const sourceIds = /, source (\w+):/g;
    const [[, firstId] = []] = detail.matchAll(sourceIds);
    const label = counts.refused > 1 ? "Open the first" : "Open the source";
    toast("warn", `${result}. ${detail.replace(sourceIds, ":")}`, firstId && { href: sourceLink(firstId), label });
  }
  followJob(started, report, done);
}

export function bulkProgress() {
  return runningJobs()
    .filter(({ job }) => job.kind === "bulk")
    .map(({ job, about }) => h("p.job.working", { key: job.id, role: "status" }, `${progress(about, job)} so far…`));
}
