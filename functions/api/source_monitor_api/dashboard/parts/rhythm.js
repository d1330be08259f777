// When a source's feed publishes, what its schedule makes of that, and the dial between delay and cost.

import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, number, roughDuration, until } from "../core/format.js";
import { expectChanges } from "../core/polling.js";
import { Resource } from "../core/resource.js";
import { Submission, select } from "./controls.js";
import { heatMap } from "./heat-map.js";
import { card, facts } from "./layout.js";
import { loaded, refusal } from "./states.js";

const EFFORTS = [0.25, 0.5, 1, 2, 4, 8, 16];
const PUSH_STATES = { pending: "Subscribing", active: "Active", failed: "Failed" };

const rate = (value) => number(value < 10 ? Number(value.toPrecision(2)) : Math.round(value));

function pushFact({ push }) {
  if (!push) return ["Push", "None", "no WebSub subscription"];
  const { hub, state, expires_at: expiry, last_push_at: last, detail } = push;
  const notes = [
    hub,
    state === "active" && (last ? ["last push ", ago(last)] : "no push yet"),
    state === "active" && expiry && ["lease ends ", until(expiry)],
    detail,
  ];
  return ["Push", PUSH_STATES[state], notes.filter(Boolean).map((note, index) => [index > 0 && " · ", note])];
}

function rhythmView(rhythm, source) {
  if (!rhythm.learned) {
    const text = "No rhythm has been learned. That takes a few entries, published at different times.";
    return h("div.rhythm", h("p.quiet", text), facts(pushFact(source)));
  }
  const delay = roughDuration(60 * rhythm.expected_delay_minutes);
  return h(
    "div.rhythm",
    heatMap(rhythm.by_hour),
    facts(
      ["Entries a day", rate(rhythm.items_per_day)],
      ["Polls a day", rate(rhythm.polls_per_day), !source.active && "once it is active"],
      ["Expected delay", delay, "from an entry to the next poll"],
      pushFact(source),
    ),
  );
}

export class Rhythm extends Resource {
  #path;
  #saving = new Submission();
  // What the dial shows until the API has taken it.
  #wanted;

  constructor(sourcePath) {
    super(() => get(`${sourcePath}/rhythm`));
    this.#path = sourcePath;
  }

  #turnDial(source, choice) {
    this.#wanted = choice === "" ? null : Number(choice);
    return this.#saving.run(async () => {
      try {
        // The arrow keys turn the dial again while the first change is on its way.
        for (let sent; sent !== this.#wanted; ) {
          sent = this.#wanted;
          Object.assign(source, await send("PATCH", this.#path, { poll_effort: sent }));
        }
      } finally {
        this.#wanted = undefined;
        expectChanges();
      }
    });
  }

  #dial(source) {
    if (!source.adaptive_fetching_enabled) return h("span.muted.small", "The interval is fixed");
    const effort = this.#wanted === undefined ? source.poll_effort : this.#wanted;
    const efforts = [...new Set([...EFFORTS, effort ?? 1])].sort((a, b) => a - b);
    // A Map, because an object would put the whole numbers first.
    const options = new Map([["", "The stack's setting"]]);
    for (const each of efforts) options.set(String(each), `${each} × the polls`);
    return h(
      "label.row",
      { "data-writes": true, title: "More polls find entries sooner, and cost more." },
      h("span.muted", "Poll effort"),
      select("Poll effort", options, effort?.toString(), (choice) => this.#turnDial(source, choice)),
    );
  }

  view(source) {
    const body = loaded(this, (rhythm) => rhythmView(rhythm, source), 2);
    return card("Rhythm", this.#dial(source), refusal(this.#saving.error), body);
  }
}
