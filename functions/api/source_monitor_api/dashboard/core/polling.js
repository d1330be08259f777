// The one timer behind every update: slow at rest, quick while something is under way, off in a hidden tab.

import { redraw } from "./dom.js";
import { forgetFailedImages } from "./images.js";

export const RESTING_MS = 10_000;
const QUICK_MS = 1500;
const QUICK_FOR_MS = 8000;

export const connection = { error: null, failures: 0, updatedAt: null };
let task = null;
let timer = null;
let quickUntil = 0;
let round = 0;

/** `refresh` throws if the API fails; `isBusy` says that a change is expected soon. */
export function startPolling(refresh, isBusy) {
  task = { refresh, isBusy };
  document.addEventListener("visibilitychange", () => pollNow());
  addEventListener("online", () => pollNow());
}

/** After a person has changed something. */
export function expectChanges() {
  quickUntil = Date.now() + QUICK_FOR_MS;
  return pollNow({ changed: true });
}

export async function pollNow(options = {}) {
  const mine = ++round;
  clearTimeout(timer);
  if (document.hidden) return;
  try {
    await task.refresh(options);
    if (connection.error) forgetFailedImages();
    Object.assign(connection, { error: null, failures: 0, updatedAt: Date.now() });
  } catch (error) {
    Object.assign(connection, { error, failures: connection.failures + 1 });
  }
  redraw();
  if (mine === round) timer = setTimeout(pollNow, nextWait());
}

function nextWait() {
  if (connection.failures) return Math.min(QUICK_MS * 2 ** connection.failures, RESTING_MS);
  return Date.now() < quickUntil || task.isBusy() ? QUICK_MS : RESTING_MS;
}
