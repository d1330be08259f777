// Starts imports, and keeps the file of a preview so that it can be imported for real.

import { send, withQuery } from "./api.js";
import { goTo } from "./route.js";

const MOST_BYTES = 4 * 2 ** 20;

/** The last preview: its import's `id`, the `file` and its `name`. A reload forgets it. */
export const previewed = {};

export async function startImport(file, name, query) {
  if (file.size > MOST_BYTES) {
    throw new Error(`${name} is larger than 4 MB. The command "source-monitor import" takes a list of any size.`);
  }
  // A copy, in case the file changes on disk between the preview and the import.
  const bytes = new Blob([await file.arrayBuffer()]);
  const { id } = await send("POST", withQuery("/v1/imports", { ...query, name: [...name].slice(0, 200).join("") }), bytes);
  if (query.dry_run) Object.assign(previewed, { id, file: bytes, name });
  goTo(`/imports/${id}`);
}
