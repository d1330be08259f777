// Asks for the token, and tries it before keeping it.

import { request } from "../core/api.js";
import { h } from "../core/dom.js";
import { session, signIn } from "../core/session.js";
import { brand } from "./shell.js";
import { refusal } from "./states.js";

const REJECTED = new Error("That token was not accepted.");
let error = null;

export function signInView(onSignedIn) {
  async function submit({ target }) {
    const token = target.token.value.trim();
    try {
      const { read_only: readOnly } = await (await request("GET", "/v1/token", { token })).json();
      signIn(token, { remember: target.remember.checked, readOnly });
    } catch (refused) {
      error = refused.status === 401 ? REJECTED : refused;
      return;
    }
    error = null;
    onSignedIn();
  }

  const token = { name: "token", type: "password", required: true, autocomplete: "current-password" };
  return h(
    "main.sign-in",
    h(
      "form.card.padded.stack",
      { onsubmit: submit },
      h("h1", brand()),
      h("label.field", h("span", "API token"), h("input", { ...token, created: (input) => input.focus() })),
      refusal(error ?? (session.rejected && REJECTED)),
      h("label.choice", h("input", { type: "checkbox", name: "remember" }), "Stay signed in on this device"),
      h("button.button.primary", "Sign in"),
      h(
        "p.muted.small",
        "On your own machine, ",
        h("code", "source-monitor up"),
        " prints the token. On AWS it is in Secrets Manager, and ",
        h("code", "make deploy"),
        " says how to read it.",
      ),
    ),
  );
}
