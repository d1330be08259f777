// How many sources match a filter. Counting reads through the sources, so it is bounded, and seldom repeated.

import { get } from "./api.js";
import { plural } from "./format.js";
import { RESTING_MS } from "./polling.js";
import { Resource } from "./resource.js";

const MOST_REQUESTS = 10;
const REST_PER_REQUEST_MS = 3 * RESTING_MS;

/** Returns the `count`, and the words that go before it if it is not exact. */
export async function countSources(filter) {
  let [count, cursor] = [0, null];
  for (let requests = 1; ; requests++) {
    const part = await get("/v1/sources/count", { ...filter, cursor });
    [count, cursor] = [count + part.count, part.next_cursor];
    if (!cursor) return { count, hedge: "", requests };
    if (!Object.keys(filter).length) return { ...(await fleetSize(count)), requests };
    if (requests === MOST_REQUESTS) return { count, hedge: "at least ", requests };
  }
}

/** A large fleet is counted in the background, so its total may be some minutes old. */
async function fleetSize(seen) {
  const { total, complete } = (await get("/v1/status")).sources;
  return complete && total > seen ? { count: total, hedge: "about " } : { count: seen, hedge: "at least " };
}

export const amount = ({ count, hedge = "" }) => hedge + plural(count, "source");

export class SourceCount extends Resource {
  #restUntil = 0;

  constructor(filter) {
    super(() => countSources(filter));
  }

  expire() {
    this.#restUntil = 0;
  }

  async refresh() {
    if (Date.now() < this.#restUntil) return;
    this.#restUntil = Infinity;
    await super.refresh();
    this.#restUntil = this.error ? 0 : Date.now() + (this.data?.requests ?? 0) * REST_PER_REQUEST_MS;
  }
}
