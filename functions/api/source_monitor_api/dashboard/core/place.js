// Where the person was: the last address of each page, and how far each address was scrolled. It outlasts a reload.

import { currentRoute } from "./route.js";

const KEY = "source-monitor.places";
const KEPT = 50;
// The parts of a page arrive one by one, so the position is held for a while after it was first reached.
const HELD_MS = 1500;
const OWN_MOVES = ["wheel", "touchstart", "pointerdown", "keydown"];

// Scroll positions by address, the latest last.
const places = new Map(JSON.parse(sessionStorage.getItem(KEY)));
let here = null;
let returning = false;
let stopScrolling = () => {};

// The browser would restore the position before the data has come, when the page is still too short.
history.scrollRestoration = "manual";
addEventListener("pagehide", savePlace);

function savePlace() {
  if (here === null) return;
  places.delete(here);
  places.set(here, scrollY);
  sessionStorage.setItem(KEY, JSON.stringify([...places].slice(-KEPT)));
}

/** The address of a page as it was last seen, with its filters. */
export function lastAddress(path) {
  return [...places.keys(), here].findLast((address) => currentRoute(address ?? "").path === path) ?? `#${path}`;
}

/** Goes back to a page as it was left. With `replace`, the present page leaves the history. */
export function returnTo(path, { replace = false } = {}) {
  returning = true;
  location[replace ? "replace" : "assign"](lastAddress(path));
}

/** Whether this step of the history has been shown before, and so was reached by Back, Forward or a reload. */
export const isRevisit = () => Boolean(history.state?.shown);

/** Call it once the address has changed, and before the page is drawn anew. */
export function arrive({ isNewPage }) {
  savePlace();
  stopScrolling();
  here = location.hash || "#/";
  const top = returning || isRevisit() ? places.get(here) : undefined;
  returning = false;
  history.replaceState({ shown: true }, "");
  if (top) scrollOnceLoaded(top);
  else if (isNewPage || top === 0) scrollTo(0, 0);
}

function scrollOnceLoaded(top) {
  const ended = new AbortController();
  const stop = () => (ended.abort(), growth.disconnect());
  const growth = new ResizeObserver(() => {
    scrollTo(0, top);
    if (Math.abs(scrollY - top) < 1) setTimeout(stop, HELD_MS);
  });
  growth.observe(document.body);
  for (const type of OWN_MOVES) addEventListener(type, stop, { signal: ended.signal, passive: true });
  stopScrolling = stop;
}
