// Stored images need the token, which an <img> cannot send, so they are fetched and shown from memory.

import { request } from "./api.js";
import { redraw } from "./dom.js";

// Few at once and with a rest between, so that a page of icons leaves API Gateway's throttle to the data.
const AT_ONCE = 2;
const REST_MS = 80;
const KEPT = 500;

const images = new Map();
const waiting = [];
let running = 0;

/** Returns {url} once it has loaded, {failed} if it cannot be, and {} until then. */
export function storedImage(path) {
  const image = images.get(path) ?? enqueue(path);
  // Set anew, so that the first key is always the one that was used longest ago.
  images.delete(path);
  images.set(path, image);
  if (images.size > KEPT) forget(images.keys().next().value);
  return image;
}

/** For when the page that wanted them is left. */
export function dropWaitingImages() {
  for (const [path] of waiting.splice(0)) images.delete(path);
}

/** For when the API answers again, so that they are asked for anew. */
export function forgetFailedImages() {
  for (const [path, image] of images) if (image.failed) forget(path);
}

function enqueue(path) {
  const image = {};
  waiting.push([path, image]);
  if (running < AT_ONCE) work();
  return image;
}

function forget(path) {
  if (images.get(path).url) URL.revokeObjectURL(images.get(path).url);
  images.delete(path);
}

async function work() {
  running++;
  while (waiting.length) {
    const [path, image] = waiting.shift();
    try {
      image.url = URL.createObjectURL(await (await request("GET", path)).blob());
    } catch {
      image.failed = true;
    }
    redraw();
    await new Promise((resume) => setTimeout(resume, REST_MS));
  }
  running--;
}
