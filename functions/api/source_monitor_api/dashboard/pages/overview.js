// Is it all working, what is broken, why, and since when?

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, percent } from "../core/format.js";
import { notices } from "../core/notices.js";
import { Pager } from "../core/pager.js";
import { Resource } from "../core/resource.js";
import { linkTo } from "../core/route.js";
import { icon } from "../parts/icons.js";
import { card } from "../parts/layout.js";
import { favicon, healthBadge, inactiveBadge, nameOf, problem, sourceLink, worstFirst } from "../parts/source-bits.js";
import { empty, loaded } from "../parts/states.js";
import { failureTotals, healthTotals, pipeline } from "../parts/totals.js";
import { verdict } from "../parts/verdict.js";

const TROUBLED_SHOWN = 8;
const NOTICES_SHOWN = 4;

const addButton = () => h("a.button.primary", { href: "#/add" }, icon("plus"), "Add a source");

function welcome() {
  const importButton = h("a.button", { href: "#/import" }, icon("upload"), "Import a list");
  const text = "Add a feed or a site by its address, or bring your subscriptions from another reader.";
  return h("section.card", empty("feed", "No sources yet", text, addButton(), importButton));
}

function troubledList(sources) {
  if (!sources.length) return empty("check", "Every source is healthy", "One that starts to fail will show up here.");
  return h(
    "ul.rows",
    worstFirst(sources)
      .slice(0, TROUBLED_SHOWN)
      .map((source) =>
        h(
          "li",
          { key: source.id },
          h(
            "a.troubled",
            { href: sourceLink(source.id) },
            favicon(source),
            h("div.identity", h("strong.clipped", nameOf(source)), h("span.muted.small.clipped", source.domain)),
            problem(source) ??
              h(
                "div.problem",
                h("span", "The last fetch worked"),
                h("span.muted.small", `${percent(source.rolling_success_rate)} of recent ones did`),
              ),
            h("div.badges", inactiveBadge(source), healthBadge(source)),
          ),
        ),
      ),
  );
}

function noticeList(entries) {
  if (!entries.length) return h("p.quiet", "No source has been paused or has moved.");
  return h(
    "ul.rows",
    entries
      .slice(0, NOTICES_SHOWN)
      .map((notice) =>
        h(
          "li",
          { key: notice.id },
          h(
            "a.notice",
            { href: sourceLink(notice.source_id) },
            notice.level === "warning" ? icon("pause", "held") : icon("info", "info"),
            h("span", notice.level !== "warning" && `${notice.source_name}: `, notice.message),
            h("span.muted.small", ago(notice.at)),
          ),
        ),
      ),
  );
}

export default function overview() {
  const status = new Resource(() => get("/v1/status"));
  const webhooks = new Resource(async () => (await get("/v1/webhooks")).data);
  const troubled = new Pager("/v1/sources", { unhealthy: true }, 3 * TROUBLED_SHOWN);
  const seeAll = (path, query) => h("a.small", { href: linkTo(path, query) }, "See all");

  const body = (data) => [
    h("div.page-head", verdict(data, webhooks.data ?? [], troubled.data ?? []), addButton()),
    healthTotals(data.sources),
    h(
      "div.columns",
      h(
        "div.stack",
        card("Not healthy", seeAll("/sources", { unhealthy: true }), loaded(troubled, troubledList)),
        card("Recent notices", seeAll("/activity", { kind: "notice" }), loaded(notices, noticeList, 2)),
      ),
      h("div.stack", failureTotals(data.sources), pipeline(data)),
    ),
  ];

  return {
    title: () => "Overview",
    refresh: (options) => Promise.all([status.refresh(), webhooks.refresh(), troubled.refresh(options)]),
    leave: () => troubled.stop(),
    view: () => loaded(status, (data) => (data.sources.total ? body(data) : welcome()), 8),
  };
}
