// An item's HTML. The API has sanitised it, and still none of it enters the page: it is parsed into a template,
// which can run and load nothing, and described anew from a short list of tags.

import { h } from "../core/dom.js";
import { storedImage } from "../core/images.js";
import { icon } from "./icons.js";
import { outsideLink } from "./layout.js";

const KEPT = new Set(
  `abbr b blockquote br caption cite code dd del details div dl dt em figcaption figure hr i ins kbd li mark p pre q s
  samp small strong sub summary sup table tbody td tfoot th thead tr u ul var`.split(/\s+/),
);
const DROPPED = new Set("script style template iframe object embed svg annotation noscript textarea select".split(" "));
const RENAMED = { h1: "h3", h2: "h3", h3: "h4", h4: "h4", h5: "h4", h6: "h4", tt: "code" };
// Without a block of their own, their text would run into what follows.
const BLOCKS = new Set("article aside center footer header hgroup nav section".split(" "));
const DEEPEST = 60;

const policy = globalThis.trustedTypes?.createPolicy("inert-html", { createHTML: (html) => html });

export function parseInert(html) {
  const template = document.createElement("template");
  template.innerHTML = policy?.createHTML(html) ?? html;
  return template.content;
}

/** Only copies are shown in place. Loading an original would tell the publisher who is reading. */
function picture(element, copies) {
  const [address, alt] = [element.getAttribute("src"), element.getAttribute("alt") ?? ""];
  const copy = copies.find(({ url, original_url: original }) => address === url || address === original);
  const image = copy && storedImage(new URL(copy.url).pathname);
  if (image?.url) return h("img", { src: image.url, alt });
  return remote(copy?.original_url ?? address, "image", alt ? `Image: ${alt}` : "Image");
}

function remote(url, iconName, label) {
  return h("span.remote", { title: "Opens at the publisher's site" }, outsideLink(url, icon(iconName), label));
}

function described(node, copies, depth) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const name = node.localName;
  if (node.nodeType !== Node.ELEMENT_NODE || DROPPED.has(name)) return null;
  if (depth > DEEPEST || node instanceof HTMLFormElement) return node.textContent;
  if (name === "math") return h("code", node.textContent);
  if (name === "img") return picture(node, copies);
  if (name === "audio" || name === "video") {
    const url = node.getAttribute("src") ?? node.querySelector("source")?.getAttribute("src");
    return remote(url, "outside", name === "audio" ? "Audio" : "Video");
  }
  const children = [...node.childNodes].map((child) => described(child, copies, depth + 1));
  if (name === "a") return outsideLink(node.getAttribute("href"), children);
  if (name === "td" || name === "th") return h(name, { colspan: node.colSpan, rowspan: node.rowSpan }, children);
  if (name === "ol") return h("ol", { start: node.start }, children);
  if (BLOCKS.has(name)) return h("div", children);
  if (Object.hasOwn(RENAMED, name)) return h(RENAMED[name], children);
  return KEPT.has(name) ? h(name, children) : children;
}

export const article = (parsed, copies) =>
  h(
    "div.article",
    { dir: "auto" },
    [...parsed.childNodes].map((node) => described(node, copies, 0)),
  );
