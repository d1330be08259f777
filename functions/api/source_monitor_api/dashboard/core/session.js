// The token, and what it allows. It is kept for this tab, or for all of them if the person stays signed in.

const TOKEN = "source-monitor.token";
// Each sign-out changes this mark. A tab's own token holds only under the mark that it was given with, so a sign-out
// also reaches tabs that were asleep or closed at the time.
const SIGN_OUT = "source-monitor.sign-out";

const lastSignOut = () => localStorage.getItem(SIGN_OUT) ?? "";
const hasMissedSignOut = () => (sessionStorage.getItem(SIGN_OUT) ?? "") !== lastSignOut();

if (hasMissedSignOut()) {
  sessionStorage.clear();
  sessionStorage.setItem(SIGN_OUT, lastSignOut());
}

export const session = {
  token: sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN),
  // Null until the API has said.
  readOnly: null,
  rejected: false,
};

/** A token that is remembered stays so for the other tabs, unless this one is to be remembered in its place. */
export function signIn(token, { remember = false, readOnly = null } = {}) {
  sessionStorage.removeItem(TOKEN);
  (remember ? localStorage : sessionStorage).setItem(TOKEN, token);
  Object.assign(session, { token, readOnly, rejected: false });
}

export function forgetRejectedToken() {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(TOKEN) === session.token) storage.removeItem(TOKEN);
  }
  Object.assign(session, { token: null, readOnly: null, rejected: true });
}

export function signOut() {
  localStorage.removeItem(TOKEN);
  localStorage.setItem(SIGN_OUT, Date.now());
  followSignOut();
}

function followSignOut() {
  if (!hasMissedSignOut()) return;
  session.token = null;
  sessionStorage.clear();
  // Nothing that was loaded stays in memory.
  location.reload();
}

addEventListener("storage", followSignOut);
addEventListener("pageshow", followSignOut);
