// The part of the address after "#": a path, and a query that holds filters and page, so that every view has a link.

import { withQuery } from "./api.js";

// A list's page is in a parameter with this ending.
export const PAGE_SUFFIX = "_after";

export function currentRoute(address = location.hash) {
  const [path, query] = address.slice(1).split(/\?(.*)/s);
  return { path: path || "/", query: Object.fromEntries(new URLSearchParams(query)) };
}

export const linkTo = (path, query) => `#${withQuery(path, query)}`;

export function goTo(path, query) {
  location.hash = linkTo(path, query);
}

/** The address with some filters changed and the others kept. Its lists start again at their first page. */
export function withFilters(changes, address = location.hash) {
  const { path, query } = currentRoute(address);
  const filters = Object.entries(query).filter(([name]) => !name.endsWith(PAGE_SUFFIX));
  return linkTo(path, { ...Object.fromEntries(filters), ...changes });
}

/** Adds no step to the history. */
export function changeQuery(changes) {
  location.replace(withFilters(changes));
}

/** Takes the token out of a sign-in link, and so out of the address bar and the tab's history. */
export function takeLinkedToken() {
  if (!location.hash.startsWith("#token=")) return null;
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  history.replaceState(null, "", "/#/");
  return token;
}
