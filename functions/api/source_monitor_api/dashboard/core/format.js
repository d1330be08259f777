// Numbers, lengths of time and dates, as people say them.

import { h } from "./dom.js";

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
// From each age on, a time is rounded to this many seconds.
const GRAINS = [
  [2 * DAY, DAY],
  [3 * HOUR, HOUR],
  [MINUTE, MINUTE],
];
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export const number = (value) => value.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const fullDate = (at) => DATE.format(new Date(at));
export const secondsSince = (at) => (Date.now() - new Date(at)) / 1000;
export const milliseconds = (ms) => (ms < 1000 ? `${ms}\u00a0ms` : `${(ms / 1000).toFixed(1)}\u00a0s`);

/** Such as "1 h 30 min". Seconds are left out from an hour on. */
export function duration(seconds) {
  const whole = seconds < HOUR ? Math.max(Math.round(seconds), 0) : MINUTE * Math.round(seconds / MINUTE);
  const [days, hours, minutes] = [whole / DAY, (whole % DAY) / HOUR, (whole % HOUR) / MINUTE].map(Math.floor);
  const parts = [
    days && plural(days, "day"),
    hours && `${hours}\u00a0h`,
    minutes && `${minutes}\u00a0min`,
    whole % MINUTE && `${whole % MINUTE}\u00a0s`,
  ];
  return parts.filter(Boolean).join(" ") || "0\u00a0s";
}

/** For an age or an estimate, where more digits would only be noise. */
export function roughDuration(seconds) {
  const [, grain] = GRAINS.find(([from]) => seconds >= from) ?? [0, 1];
  return duration(grain * Math.round(seconds / grain));
}

const time = (at, text) => h("time", { datetime: at, title: fullDate(at) }, text);

export function ago(at) {
  const seconds = secondsSince(at);
  if (seconds < -60) return time(at, `in ${roughDuration(-seconds)}`);
  return time(at, seconds < 5 ? "just now" : `${roughDuration(seconds)} ago`);
}

export const until = (at) => time(at, secondsSince(at) > -1 ? "now" : `in ${roughDuration(-secondsSince(at))}`);
export const lasting = (since) => time(since, roughDuration(secondsSince(since)));
