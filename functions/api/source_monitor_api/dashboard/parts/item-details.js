// What an opened item has beside its text: its files, its place in a podcast, and why its scrape failed.

import { h } from "../core/dom.js";
import { number } from "../core/format.js";
import { outsideLink } from "./layout.js";

const FILE_KINDS = { audio: "Audio", video: "Video", image: "Image" };

function fileName(url) {
  const name = url.split(/[?#]/)[0].split("/").pop();
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function enclosure({ url, type, length }) {
  const kind = type?.split("/")[0];
  const [unit, bytes] = length >= 1e6 ? ["MB", 1e6] : ["KB", 1e3];
  // Feeds that do not know the size give 0 or 1.
  const size = length >= bytes && `${number(Math.round(length / bytes))} ${unit}`;
  const label = [Object.hasOwn(FILE_KINDS, kind) ? FILE_KINDS[kind] : "File", fileName(url)].filter(Boolean).join(": ");
  return [outsideLink(url, label), h("span.muted", [" ", [type, size].filter(Boolean).join(" · ")])];
}

const transcript = ({ url, type }) => [outsideLink(url, "Transcript"), h("span.muted", " ", type)];

export function attachments({ enclosures, podcast }) {
  const rows = [
    ...enclosures.map(enclosure),
    ...(podcast?.transcripts ?? []).map(transcript),
    podcast?.chapters_url && outsideLink(podcast.chapters_url, "Chapters"),
  ].filter(Boolean);
  return (
    rows.length > 0 &&
    h(
      "ul.small",
      { "aria-label": "Files" },
      rows.map((row) => h("li", row)),
    )
  );
}

export function episodeLabel(podcast) {
  if (!podcast) return null;
  const { season, episode, episode_type: type, explicit } = podcast;
  const parts = [
    season !== null && `Season ${season}`,
    episode !== null && `Episode ${episode}`,
    type !== "full" && type,
    explicit && "explicit",
  ];
  return parts.filter(Boolean).join(" · ");
}

export function scrapeFailure({ scrape_error: error }) {
  return (
    error && [h("p", h("strong", "Scrape failed: "), error.message), h("p", h("strong", "What to do: "), error.advice)]
  );
}
