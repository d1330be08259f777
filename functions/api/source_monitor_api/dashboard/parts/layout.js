// The pieces from which pages are laid out.

import { h } from "../core/dom.js";
import { lastAddress, returnTo } from "../core/place.js";
import { currentRoute } from "../core/route.js";
import { icon } from "./icons.js";

export function pageHead(title, text, ...actions) {
  return h("div.page-head", h("div", h("h1", title), text && h("p.muted", text)), h("div.row", actions));
}

export function card(title, aside, ...content) {
  return h("section.card", { "aria-label": title }, h("header", h("h2", title), aside), content);
}

/** Leads to a page as it was left: with its filters, its page of the list and its scroll position. */
export function backLink(href, label) {
  const { path } = currentRoute(href);
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    returnTo(path);
  }
  return h("a.back", { href: lastAddress(path), onclick }, icon("back"), label);
}

export function facts(...entries) {
  return h(
    "dl.facts",
    entries.map(([name, value, note]) =>
      h("div", h("dt", name), h("dd", h("strong", value), note && h("span.muted.small", note))),
    ),
  );
}

export function table(className, headings, rows) {
  const cells = headings.map((heading) => h("th", { scope: "col" }, heading));
  return h("table", { class: className }, h("thead", h("tr", cells)), h("tbody", rows));
}

/** Only web and mail addresses become links, whatever a feed says. */
export function outsideLink(url, ...content) {
  if (!/^(https?:\/\/|mailto:)/i.test(url ?? "")) return h("span", content);
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, content);
}

export function pagination(pager, summary) {
  if (pager.searching) return h("footer.pagination", h("span.working", { role: "status" }, "Searching…"));
  const hasPages = pager.number > 1 || pager.next;
  if (!hasPages && !summary) return null;
  const isCutShort = pager.next && pager.data?.length < pager.size;
  const turn =
    (go) =>
    ({ target }) => {
      const list = target.closest(".card");
      // The buttons go while the page loads, and the focus must not go with them.
      list.tabIndex = -1;
      list.focus({ preventScroll: true });
      // It waits for the address to change, so that Back finds the place that was left.
      const showTop = () => list.getBoundingClientRect().top < 0 && list.scrollIntoView();
      addEventListener("hashchange", showTop, { once: true });
      go();
    };
  return h(
    "footer.pagination",
    h("span.muted", [hasPages && `Page ${pager.number}`, summary].filter(Boolean).join(" · ")),
    hasPages &&
      h(
        "div.row",
        h(
          "button.button",
          { disabled: pager.number === 1, onclick: turn(() => pager.back()) },
          icon("back"),
          "Previous",
        ),
        h(
          "button.button",
          { disabled: !pager.next, onclick: turn(() => pager.forward()) },
          isCutShort ? "Keep searching" : "Next",
          icon("forward"),
        ),
      ),
  );
}
