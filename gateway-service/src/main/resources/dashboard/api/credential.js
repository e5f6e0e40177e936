import { Store } from "../live/store.js";

const KEY = "slipway.sign-in";

/** This browser's token, which expires. All tabs share it, so that a link opens signed in. */
export const credential = new Store(localStorage.getItem(KEY));

/** Why the user has to sign in, if not simply because they never did. */
export const signInNotice = new Store("");

addEventListener("storage", () => credential.set(localStorage.getItem(KEY)));

/** @param {string} token */
export function remember(token) {
  localStorage.setItem(KEY, token);
  signInNotice.set("");
  credential.set(token);
}

export function forget(notice = "") {
  localStorage.removeItem(KEY);
  signInNotice.set(notice);
  credential.set(null);
}
