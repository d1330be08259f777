// Follows the background jobs that a person started, on whichever page they are by the time one ends.

import { get } from "./api.js";

const followed = new Map();

/** `report` gets the job once it has ended. `about` is for whoever shows its progress. */
export function followJob(job, report, about) {
  followed.set(job.id, { job, report, about });
}

export const runningJobs = () => [...followed.values()];

/** Says whether one has ended. */
export async function refreshJobs() {
  const ended = await Promise.all(
    [...followed].map(async ([id, each]) => {
      const job = await get(`/v1/jobs/${id}`).catch((error) => {
        // A deleted source takes its jobs with it.
        if (error.status === 404) followed.delete(id);
      });
      if (!job) return false;
      each.job = job;
      // Two refreshes can overlap, and only the first reports.
      if (job.status === "running" || !followed.delete(id)) return false;
      await each.report(job);
      return true;
    }),
  );
  return ended.includes(true);
}
