// Leaves room for the toasts under the page, so that whatever they cover can be scrolled clear of them.

import { h } from "../core/dom.js";

const LARGEST_SHARE = 0.5;

/** The room never shrinks while a page is shown, or its buttons would move from under the pointer. */
export function toastRoom(path) {
  function created(room) {
    const toasts = document.querySelector(".toasts");
    const sizes = new ResizeObserver(() => {
      if (!room.isConnected) return sizes.disconnect();
      if (!toasts.offsetHeight) return;
      const covered = Math.min(innerHeight - toasts.getBoundingClientRect().top, LARGEST_SHARE * innerHeight);
      room.style.height = `${Math.max(room.offsetHeight, covered)}px`;
    });
    sizes.observe(toasts);
  }
  return h("div", { key: path, created });
}
