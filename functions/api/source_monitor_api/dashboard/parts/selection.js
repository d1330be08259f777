// Which sources are ticked in the list: some, or every match on all pages except some.

import { h } from "../core/dom.js";

export class Selection {
  everything = false;
  // By id, each with the number of its page: the ticked sources, or with `everything` the unticked ones.
  #marked = new Map();
  #pager;

  constructor(pager) {
    this.#pager = pager;
  }

  get isEmpty() {
    return !this.everything && !this.#marked.size;
  }

  /** The chosen sources that are known by name. */
  get known() {
    if (this.everything) return (this.#pager.data ?? []).filter(({ id }) => this.has(id));
    return [...this.#marked.values()].map(({ source }) => source);
  }

  clear() {
    this.#marked.clear();
    this.everything = false;
  }

  selectEverything() {
    this.#marked.clear();
    this.everything = true;
  }

  has(id) {
    return this.everything !== this.#marked.has(id);
  }

  /** How many are chosen, given how many match the filter. */
  among(matching) {
    if (!this.everything) return { count: this.#marked.size };
    const unticked = [...this.#marked.values()].filter(({ hasLeft }) => !hasLeft).length;
    return matching && { ...matching, count: Math.max(matching.count - unticked, 0) };
  }

  /** The fields of a bulk request. A ticked source on another page may have stopped matching unseen. */
  target() {
    const [ids, filter] = [[...this.#marked.keys()], this.#pager.query];
    const isFiltered = Object.keys(filter).length > 0;
    if (!this.everything) return { ids, only_if: isFiltered ? filter : null };
    return { ...(isFiltered ? { filter } : { all: true }), except_ids: ids };
  }

  /** A source that has left the page loses its tick. One that was unticked stays so, in case it comes back. */
  followList() {
    const { data, number } = this.#pager;
    for (const [id, { page }] of this.#marked) {
      const source = data.find((each) => each.id === id);
      if (source) this.#marked.set(id, { source, page: number });
      else if (page === number && this.everything) this.#marked.get(id).hasLeft = true;
      else if (page === number) this.#marked.delete(id);
    }
  }

  #set(sources, chosen) {
    for (const source of sources) {
      if (chosen === this.everything) this.#marked.delete(source.id);
      else this.#marked.set(source.id, { source, page: this.#pager.number });
    }
  }

  checkbox(label, sources) {
    const count = sources.filter(({ id }) => this.has(id)).length;
    return h("input", {
      type: "checkbox",
      "aria-label": label,
      "data-writes": true,
      checked: count > 0 && count === sources.length,
      indeterminate: count > 0 && count < sources.length,
      onchange: ({ target }) => this.#set(sources, target.checked),
    });
  }
}
