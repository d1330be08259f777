// Saves all sources as OPML. A large fleet comes in parts, each a file that can be imported by itself.

import { request } from "../core/api.js";
import { plural } from "../core/format.js";
import { toast } from "./toasts.js";

const KEPT_FOR_DOWNLOAD_MS = 60_000;

export async function exportSources() {
  let query = "";
  let incomplete = 0;
  for (let part = 1; query !== undefined; part++) {
    const response = await request("GET", `/v1/export${query}`);
    query = response.headers.get("Link")?.match(/\?[^>]*/)[0];
    const file = await response.blob();
    incomplete += (await file.text()).split(' sm:notes="').length - 1;
    const href = URL.createObjectURL(file);
    const download = part === 1 && !query ? "sources.opml" : `sources-${part}.opml`;
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_FOR_DOWNLOAD_MS);
  }
  if (incomplete) toast("warn", `The passwords and custom headers of ${plural(incomplete, "source")} were left out`);
}
