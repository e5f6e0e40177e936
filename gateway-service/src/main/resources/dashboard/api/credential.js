import { Store } from "../live/store.js";

const KEY = "slipway.sign-in";

/** In the tab, that it has gone to the OIDC issuer. In the browser, when it came back signed in. */
const THROUGH_OIDC = "slipway.oidc";

/** A sign-in that ends sooner than this is not renewed unasked, so a fault cannot make a loop. */
const SHORTEST_SIGN_IN_MS = 5000;

/** This browser's token, which expires. All tabs share it, so that a link opens signed in. */
export const credential = new Store(localStorage.getItem(KEY));

/** Why the user has to sign in, if not simply because they never did. */
export const signInNotice = new Store("");

addEventListener("storage", () => credential.set(localStorage.getItem(KEY)));

/** @param {string} token */
export function remember(token) {
  localStorage.setItem(KEY, token);
  if (sessionStorage.getItem(THROUGH_OIDC)) localStorage.setItem(THROUGH_OIDC, String(Date.now()));
  else localStorage.removeItem(THROUGH_OIDC);
  stayAwayFromIssuer();
  signInNotice.set("");
  credential.set(token);
}

export function forget(notice = "") {
  localStorage.removeItem(KEY);
  localStorage.removeItem(THROUGH_OIDC);
  signInNotice.set(notice);
  credential.set(null);
}

/** A JWT may last only minutes, so the issuer is asked again. It answers at once while it still knows the user. */
export function expire() {
  const since = Number(localStorage.getItem(THROUGH_OIDC) ?? Infinity);
  forget("Your sign-in has ended.");
  if (Date.now() - since > SHORTEST_SIGN_IN_MS) goToIssuer();
}

export function goToIssuer() {
  sessionStorage.setItem(THROUGH_OIDC, "asked");
  location.assign(`/sign-in/oidc?to=${encodeURIComponent(location.pathname + location.search)}`);
}

export const stayAwayFromIssuer = () => sessionStorage.removeItem(THROUGH_OIDC);
