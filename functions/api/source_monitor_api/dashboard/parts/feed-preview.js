// What a check of an address found: a feed with its first entries, or why it is none.

import { h } from "../core/dom.js";
import { ago, plural } from "../core/format.js";
import { CAUSES, FEED_FORMATS, say } from "../core/words.js";
import { icon } from "./icons.js";
import { outsideLink } from "./layout.js";
import { badge, blockedBadge } from "./source-bits.js";

function working({ title, format, item_count: count, entries }, url) {
  const facts = [format && say(FEED_FORMATS, format), plural(count, "item"), url];
  return [
    h(
      "div.padded.preview",
      h(
        "div.identity",
        h("h2", { dir: "auto" }, title ?? "A feed with no title"),
        h("p.muted.small", facts.filter(Boolean).join(" · ")),
      ),
      badge("good", "check", "Working feed"),
    ),
    h(
      "ul.rows.ruled",
      entries.map((entry) =>
        h(
          "li.entry",
          h("span.what", outsideLink(entry.url, entry.title ?? "Untitled")),
          entry.published_at && h("span.muted.small", ago(entry.published_at)),
        ),
      ),
    ),
  ];
}

function failing({ error }) {
  return h(
    "div.padded.stack.tight",
    h("div.row", icon("cross", "bad"), h("h2", say(CAUSES, error.cause)), blockedBadge(error)),
    h("p", error.message),
    h("p.advice", h("strong", "What to do"), error.advice),
  );
}

export const feedPreview = (check, url) => (check.ok ? working(check, url) : failing(check));
