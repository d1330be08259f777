// The one way to enter tags. A tag may hold a comma and its letter case counts, so the picker offers the tags that
// exist, and says so when one would match nothing.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { Resource } from "../core/resource.js";
import { icon } from "./icons.js";

// The status names only this many tags, the commonest.
const TAGS_IN_STATUS = 200;

const totals = new Resource(async () => (await get("/v1/status")).sources);
// For each tag that the status leaves out, whether a search of the sources ended without finding it.
const searches = new Map();
let pickers = 0;

const tidied = (text) => text.trim().replace(/\s+/g, " ");
const existing = () => Object.keys(totals.data?.by_tag ?? {});

export function refreshTags() {
  searches.clear();
  return totals.refresh();
}

function isOnNoSource(tag, { maySearch }) {
  if (!totals.data || existing().includes(tag)) return false;
  if (totals.data.complete && existing().length < TAGS_IN_STATUS) return true;
  if (maySearch && !searches.has(tag)) {
    const isAbsent = (page) => !page.data.length && !page.next_cursor;
    searches.set(tag, new Resource(async () => isAbsent(await get("/v1/sources", { tag, limit: 1 }))));
    searches.get(tag).refresh();
  }
  return Boolean(searches.get(tag)?.data);
}

/** Null if nothing is wrong. Otherwise `text` says what, and `instead` lists the tags that were probably meant. */
export function doubtAbout(tag, { mayBeNew = false, maySearch = true } = {}) {
  if (existing().includes(tag)) return null;
  const inAnyCase = (wanted) => existing().find((each) => each.toLowerCase() === wanted.toLowerCase());
  const twin = inAnyCase(tag);
  if (twin)
    return { text: `“${tag}” differs from the tag “${twin}” only in letter case, which counts.`, instead: [twin] };
  const parts = tag.split(",").map(tidied).filter(Boolean);
  const instead = parts.length > 1 ? parts.map((part) => inAnyCase(part) ?? part) : [];
  if (mayBeNew) return instead.length ? { text: `“${tag}” will be one new tag, commas included.`, instead } : null;
  return isOnNoSource(tag, { maySearch }) ? { text: `No source has the tag “${tag}”.`, instead } : null;
}

/**
 * Keep one picker for as long as its form is open, draw its view(), and read its `tags`.
 * `mayBeNew` is for a form that gives tags to sources, where a tag that nothing has yet is no mistake.
 */
export class TagPicker {
  #chosen;
  #typed = "";
  #listId = `tags-${++pickers}`;
  #options;

  constructor({ label = "Tags", hint = "", tags = [], mayBeNew = false, required = false, onchange = () => {} } = {}) {
    this.#options = { label, hint, mayBeNew, required, onchange };
    this.tags = tags;
  }

  /** What is typed counts even before Enter, since people go straight to the form's button. */
  get tags() {
    return [...new Set([...this.#chosen, tidied(this.#typed)])].filter(Boolean);
  }

  set tags(tags) {
    this.#chosen = [...new Set(tags)];
    this.#typed = "";
  }

  #change(tags) {
    this.tags = tags;
    this.#options.onchange(this.tags);
  }

  #type({ target, inputType }) {
    this.#typed = target.value;
    const isSuggestion = !inputType || inputType === "insertReplacementText";
    if (isSuggestion && existing().includes(target.value)) this.#change(this.tags);
    else this.#options.onchange(this.tags);
  }

  #press(event) {
    if (event.key !== "Enter" || event.isComposing || !event.target.value.trim()) return;
    event.preventDefault();
    // The next key may come before the next drawing.
    event.target.value = "";
    this.#change(this.tags);
  }

  /** The pressed button is about to go, so the focus moves to the box. */
  #replace(tag, instead, { target }) {
    target.closest(".field").querySelector("input").focus();
    this.#change(this.tags.flatMap((each) => (each === tag ? instead : each)));
  }

  #chip(tag) {
    const remove = { type: "button", "aria-label": `Remove ${tag}`, onclick: (event) => this.#replace(tag, [], event) };
    return h("li", { key: tag }, tag, h("button", remove, icon("close")));
  }

  #warning(tag) {
    const isChosen = this.#chosen.includes(tag);
    const isUnfinished = !isChosen && existing().some((each) => each.startsWith(tag));
    const doubt = !isUnfinished && doubtAbout(tag, { mayBeNew: this.#options.mayBeNew, maySearch: isChosen });
    if (!doubt) return null;
    const use = { type: "button", onclick: (event) => this.#replace(tag, doubt.instead, event) };
    const meant = doubt.instead.map((each) => `“${each}”`).join(" and ");
    return h("p.warn", { key: tag }, doubt.text, meant && h("button.link", use, `Use ${meant}`));
  }

  view() {
    const { label, hint, required } = this.#options;
    const box = {
      list: this.#listId,
      autocomplete: "off",
      maxlength: 200,
      required: required && !this.#chosen.length,
      value: this.#typed,
      oninput: (event) => this.#type(event),
      onkeydown: (event) => this.#press(event),
      created: refreshTags,
    };
    const offered = existing().filter((tag) => !this.#chosen.includes(tag));
    return h(
      "div.field.tag-picker",
      h("label", h("span", label), h("input", box)),
      h(
        "datalist",
        { id: this.#listId },
        offered.map((tag) => h("option", { key: tag, value: tag })),
      ),
      h(
        "ul",
        this.#chosen.map((tag) => this.#chip(tag)),
      ),
      h(
        "div",
        { "aria-live": "polite" },
        this.tags.map((tag) => this.#warning(tag)),
      ),
      h("small.muted", `Press Enter after each. ${hint}`),
    );
  }
}
