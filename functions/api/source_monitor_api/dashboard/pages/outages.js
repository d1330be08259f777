// The outages of domains and of our own network: all of them, or one.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { Pager } from "../core/pager.js";
import { Resource } from "../core/resource.js";
import { backLink, pageHead, pagination } from "../parts/layout.js";
import { outageCard } from "../parts/outages.js";
import { empty, loaded } from "../parts/states.js";

const ABOUT = "When a whole domain or our own network is down, that is one incident and no feed's fault.";

export function outagePage(query, id) {
  const outage = new Resource(() => get(`/v1/outages/${id}`));
  const isMissing = () => outage.error?.status === 404;
  return {
    title: () => "Outage",
    refresh: () => isMissing() || outage.refresh(),
    view: () => [
      backLink("#/outages", "Outages"),
      pageHead("Outage", ABOUT),
      isMissing() ? empty("search", "There is no such outage") : loaded(outage, outageCard, 3),
    ],
  };
}

export function outageList() {
  const pager = new Pager("/v1/outages", {}, 20);
  const list = (rows) => (rows.length ? rows.map(outageCard) : h("section.card", empty("check", "There has been none")));
  return {
    title: () => "Outages",
    refresh: (options) => pager.refresh(options),
    view: () => [
      backLink("#/activity", "Activity"),
      pageHead("Outages", ABOUT),
      loaded(pager, list),
      (pager.number > 1 || pager.next) && h("section.card", pagination(pager)),
    ],
  };
}
