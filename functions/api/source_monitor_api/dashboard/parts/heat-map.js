// A feed's week as a table of shaded hours, in the viewer's time zone.

import { h } from "../core/dom.js";

const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const HOURS = Array.from({ length: 24 }, (_, hour) => hour);
const WEEK = DAYS.length * HOURS.length;
const SHADES = 5;
const LABELLED_EVERY = 3;

const clock = (hour) => `${String(hour).padStart(2, "0")}:00`;
const hourName = (index) => `${DAYS[Math.floor(index / 24)]} ${clock(index % 24)}`;
const inPercent = (share) => `${(100 * share).toFixed(1)}%`;

/** In a zone that is not a whole number of hours from UTC, each hour takes its part of two. */
function inOwnZone(sharesInUtc) {
  const hoursBehind = new Date().getTimezoneOffset() / 60;
  const whole = Math.floor(hoursBehind);
  const part = hoursBehind - whole;
  const share = (index) => sharesInUtc.at((index + whole) % WEEK);
  return sharesInUtc.map((_, index) => (1 - part) * share(index) + part * share(index + 1));
}

/** `sharesInUtc` are those of the week's hours, from Monday 00:00. */
export function heatMap(sharesInUtc) {
  const shares = inOwnZone(sharesInUtc);
  const most = Math.max(...shares);
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const cell = (index) =>
    h(
      "td",
      {
        "data-shade": Math.round(((SHADES - 1) * shares[index]) / most),
        title: `${hourName(index)}: ${inPercent(shares[index])} of the week's entries`,
      },
      h("span.unseen", inPercent(shares[index])),
    );
  const heading = (hour) =>
    h("th", { scope: "col", "aria-label": clock(hour) }, hour % LABELLED_EVERY === 0 && clock(hour).slice(0, 2));
  const row = (day, number) =>
    h(
      "tr",
      h("th", { scope: "row", "aria-label": day }, day.slice(0, 3)),
      HOURS.map((hour) => cell(24 * number + hour)),
    );
  return h(
    "figure.heat-map",
    h(
      "table",
      { "aria-label": "Share of the week's entries, by day and hour" },
      h("thead", h("tr", h("td"), HOURS.map(heading))),
      h("tbody", DAYS.map(row)),
    ),
    h(
      "figcaption.muted.small",
      h("span", `Busiest from ${hourName(shares.indexOf(most))}. Hours are in your time zone, ${zone}.`),
      h(
        "span.shades",
        { "aria-hidden": true },
        "Fewer",
        Array.from({ length: SHADES }, (_, shade) => h("i", { "data-shade": shade })),
        "More",
      ),
    ),
  );
}
