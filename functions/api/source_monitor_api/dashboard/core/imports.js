// Starts imports, and keeps the file of a preview so that it can be imported for real.

import { send, withQuery } from "./api.js";
import { goTo, linkTo } from "./route.js";

const MOST_BYTES = 4 * 2 ** 20;

/** The last preview: its import's `id`, the `file` and its `name`. A reload forgets it. */
export const previewed = {};

export async function startImport(file, name, { tags, ...options }) {
  if (file.size > MOST_BYTES) {
    throw new Error(`${name} is larger than 4 MB. The command "source-monitor import" takes a list of any size.`);
  }
  // A copy, in case the file changes on disk between the preview and the import.
  const bytes = new Blob([await file.arrayBuffer()]);
  const tag = tags.map((each) => `"${each.replaceAll('"', '""')}"`).join();
  const query = { ...options, tag, name: [...name].slice(0, 200).join("") };
  const { id } = await send("POST", withQuery("/v1/imports", query), bytes);
  // An import takes its preview's place in the history, or Back would offer to import the list again.
  if (!options.dry_run) return location.replace(linkTo(`/imports/${id}`));
  Object.assign(previewed, { id, file: bytes, name });
  goTo(`/imports/${id}`);
}
