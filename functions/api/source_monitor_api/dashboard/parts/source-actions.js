// The buttons on a source's page, and the reports of what they started.

import { get, send } from "../core/api.js";
import { returnTo } from "../core/place.js";
import { actionButton } from "./controls.js";
import { ask } from "./dialog.js";
import { toast } from "./toasts.js";

export class SourceActions {
  #path;
  #check = null;
  deleted = false;

  constructor(path) {
    this.#path = path;
  }

  get isBusy() {
    return this.#check !== null;
  }

  async followCheck() {
    const id = this.#check;
    if (!id) return;
    const job = await get(`/v1/jobs/${id}`);
    if (job.status === "running" || this.#check !== id) return;
    this.#check = null;
    if (job.status === "failed") return toast("bad", `The health check could not run: ${job.detail}`);
    const [entry] = (await get(`${this.#path}/logs`, { kind: "health_check", limit: 1 })).data;
    if (entry?.error) toast("warn", `The health check failed: ${entry.error.message}`);
    else toast("good", "The health check passed");
  }

  async #delete({ display_name: name }) {
    const text = "Its items and logs are deleted too. This cannot be undone; deactivating keeps them.";
    if (!(await ask({ title: `Delete ${name}?`, text, confirm: "Delete", danger: true }))) return;
    await send("DELETE", this.#path);
    this.deleted = true;
    toast("good", `Deleted ${name}`);
    returnTo("/sources", { replace: true });
  }

  view(source) {
    const call = (method, ending, done, body) => async () => {
      await send(method, this.#path + ending, body);
      toast("good", done);
    };
    const check = async () => (this.#check = (await send("POST", `${this.#path}/health-check`)).id);
    const [toggle, toggled] = source.active ? ["Deactivate", "Deactivated"] : ["Activate", "Activated"];
    return [
      actionButton(
        { label: "Fetch now", iconName: "refresh", style: "primary" },
        call("POST", "/fetch", "Fetch requested"),
      ),
      actionButton({ label: this.isBusy ? "Checking…" : "Health check", iconName: "pulse" }, check),
      actionButton({ label: "Reset health", iconName: "undo" }, call("POST", "/health-reset", "Health was reset")),
      actionButton({ label: toggle, iconName: "off" }, call("PATCH", "", toggled, { active: !source.active })),
      actionButton({ label: "Delete", iconName: "trash", style: "danger" }, () => this.#delete(source)),
    ];
  }
}
