// Adds a source from a feed's or a site's address, after showing what is there.

import { send } from "../core/api.js";
import { headersIn, requestForFeed, withPassword, withoutUserinfo } from "../core/credentials.js";
import { h, redraw } from "../core/dom.js";
import { plural } from "../core/format.js";
import { expectChanges } from "../core/polling.js";
import { goTo } from "../core/route.js";
import { Submission, field } from "../parts/controls.js";
import { feedPreview } from "../parts/feed-preview.js";
import { icon } from "../parts/icons.js";
import { backLink, card, pageHead } from "../parts/layout.js";
import { nameOf } from "../parts/source-bits.js";
import { callout, refusal, skeleton } from "../parts/states.js";
import { TagPicker } from "../parts/tag-picker.js";
import { toast } from "../parts/toasts.js";

const EXACT = { spellcheck: "false", autocapitalize: "none" };
const WITHHELD = "This feed is on another site, so your password and headers are not sent to it.";

/** People leave out the scheme. */
const completed = (text) => (/^(feed:|[a-z][a-z0-9+.-]*:\/\/)/i.test(text) ? text : `https://${text}`);

function requestOf({ url, user, password, headers }) {
  return { url: withPassword(completed(url.trim()), user.trim(), password), headers: headersIn(headers) };
}

export default function add() {
  const checking = new Submission();
  const adding = new Submission();
  let typed = { url: "", user: "", password: "", headers: "" };
  let name = "";
  const picker = new TagPicker({ mayBeNew: true });
  // What was typed at the last preview, and the feeds that its page advertises.
  let looked = { typed, feeds: [] };
  // The request that was checked, the feed's `address` as it is shown, and the `check`.
  let preview = null;
  const isStale = () => Object.keys(typed).some((key) => typed[key] !== looked.typed[key]);

  async function check(request, address) {
    preview = adding.error = null;
    redraw();
    const body = { url: request.url, custom_headers: request.headers };
    preview = { ...request, address, check: await send("POST", "/v1/checks", body) };
  }

  const checkFeed = (url) => check(requestForFeed(requestOf(looked.typed), url), url);

  async function look() {
    preview = null;
    looked = { typed, feeds: [] };
    const request = requestOf(typed);
    await check(request, withoutUserinfo(request.url));
    if (preview.check.ok || !preview.check.feeds.length) return;
    looked.feeds = preview.check.feeds;
    await checkFeed(looked.feeds[0]);
  }

  /** An address that was changed since its preview is added at once only if it is a working feed itself. */
  async function create() {
    if (isStale()) {
      await checking.run(look);
      if (!preview?.check.ok || looked.feeds.length || isStale()) return;
    }
    const fields = { name: name.trim() || null, tags: picker.tags, custom_headers: preview.headers };
    const source = await send("POST", "/v1/sources", { feed_url: preview.url, ...fields });
    toast("good", `Added ${fields.name ?? preview.check.title ?? nameOf(source)}`);
    goTo(`/sources/${source.id}`);
    expectChanges();
  }

  const bound = (key, props) => ({
    ...EXACT,
    ...props,
    value: typed[key],
    oninput: ({ target }) => (typed = { ...typed, [key]: target.value }),
  });

  const lookForm = () =>
    h(
      "form.card.padded.stack.tight",
      { onsubmit: () => checking.run(look) },
      h(
        "div.lookup",
        field(
          "Address of a feed or a site",
          null,
          bound("url", {
            required: true,
            inputmode: "url",
            placeholder: "https://example.com",
            created: (input) => input.focus(),
          }),
        ),
        h("button.button", { class: (!preview || isStale()) && "primary", "aria-busy": checking.busy }, "Preview"),
      ),
      h(
        "details.credentials",
        h("summary", "It needs a password or a header"),
        h(
          "div.fields",
          field("User name", null, bound("user")),
          field("Password", null, bound("password", { type: "password", autocomplete: "new-password" })),
          field(
            "Custom headers",
            "One a line. They are sent to the feed's own site only.",
            bound("headers", { rows: 2, placeholder: "Authorization: Bearer …" }),
            "textarea",
          ),
        ),
      ),
      refusal(checking.error),
    );

  function feedChoice(url) {
    const isChosen = url === preview?.address;
    const props = { "aria-pressed": isChosen, onclick: () => checking.run(() => checkFeed(url)) };
    return h("li", h("button.entry", props, isChosen ? icon("check", "info") : icon("feed"), h("span.what", url)));
  }

  function addForm({ ok, title }) {
    const oninput = ({ target }) => (name = target.value);
    return h(
      "form.padded.ruled.stack",
      { onsubmit: () => adding.run(create) },
      h(
        "div.fields",
        field("Name", "Empty uses the feed's own title.", { value: name, oninput, placeholder: title }),
        picker.view(),
      ),
      refusal(adding.error),
      h(
        "div.row.end",
        h(
          "button.button",
          { class: ok && "primary", "aria-busy": adding.busy },
          icon("plus"),
          ok || isStale() ? "Add this feed" : "Add it anyway",
        ),
      ),
    );
  }

  const previewCard = ({ check: found, address, isWithheld }) =>
    h(
      "section.card",
      { "aria-label": "Preview" },
      isStale()
        ? h("p.quiet", "What you typed has changed since the preview. It is checked again before it is added.")
        : [isWithheld && callout("info", "info", h("p", WITHHELD)), feedPreview(found, address)],
      addForm(isStale() ? {} : found),
    );

  return {
    title: () => "Add a source",
    view: () =>
      h(
        "div.narrow.stack",
        backLink("#/sources", "Sources"),
        pageHead("Add a source", ["Have many? ", h("a", { href: "#/import" }, "Import a list"), "."]),
        lookForm(),
        looked.feeds.length > 0 &&
          !isStale() &&
          card(
            `This site offers ${plural(looked.feeds.length, "feed")}`,
            null,
            h("ul.rows", looked.feeds.map(feedChoice)),
          ),
        h(
          "div",
          { "aria-live": "polite" },
          checking.busy ? h("div.card", skeleton(4)) : preview && previewCard(preview),
        ),
      ),
  };
}
