import { dropAllDrafts } from "../live/drafts.js";
import { json, Refusal, request } from "./client.js";
import { forget, remember, signInNotice, stayAwayFromIssuer } from "./credential.js";

const RETRY_MS = 2000;

/** The address says only which, so that a link cannot put words on the page. */
const REFUSALS = new Map([
  ["denied", "The identity provider has refused the sign-in."],
  ["expired", "That sign-in took too long, or was begun in another browser. Try again."],
  ["issuer", "The identity provider does not answer, or does not accept this gateway. The gateway's log says why."],
  ["role", "You are known to the identity provider, and have no role in Slipway. Ask an admin for one."],
  ["gateway", "The gateway could not sign you in. Its log says why."],
]);

/** @param {string} code */
async function exchange(code) {
  /** @type {{token: string}} */
  const { token } = await json("/sign-in", { method: "POST", token: code });
  remember(token);
}

/** Uses the code in the address, if there is one. It leaves the address before anything else happens. */
export async function signInFromLink() {
  const [, kind, value = ""] = /^#(code|refused)=(\w+)$/.exec(location.hash) ?? [];
  if (kind === undefined) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (kind === "code") return keepTrying(value);
  stayAwayFromIssuer();
  signInNotice.set(REFUSALS.get(value) ?? "");
}

/**
 * Returns after the first try. The others go on until the gateway is back, and takes or refuses the code.
 * @param {string} code
 */
async function keepTrying(code) {
  try {
    await exchange(code);
  } catch (failure) {
    const { passing, message } = Refusal.from(failure);
    signInNotice.set(passing ? `${message} Trying again.` : "That link has been used or has expired.");
    if (passing) setTimeout(() => keepTrying(code), RETRY_MS);
  }
}

/**
 * Trades a lasting token for one that expires, so that the browser never stores the first.
 * @param {string} token
 */
export async function signInWithToken(token) {
  if (!/^[ -~]+$/.test(token)) throw new Refusal(400, "A token has only ASCII characters. Check what you pasted.");
  /** @type {{code: string}} */
  const { code } = await json("/sign-in/codes", { method: "POST", token });
  await exchange(code);
}

/** Drafts go too, since a plan may hold passwords. */
export async function signOut() {
  await dropAllDrafts();
  try {
    await request("/sign-in", { method: "DELETE" });
    forget();
  } catch {
    forget("This browser has forgotten its sign-in, but the gateway could not be told. It will expire by itself.");
  }
}
