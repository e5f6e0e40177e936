import { json, Refusal, request } from "./client.js";
import { forget, remember, signInNotice } from "./credential.js";

/** @param {string} code */
async function exchange(code) {
  /** @type {{token: string}} */
  const { token } = await json("/sign-in", { method: "POST", token: code });
  remember(token);
}

/** Uses the code in the address, if there is one. It leaves the address before anything else happens. */
export async function signInFromLink() {
  const code = /^#code=(\w+)$/.exec(location.hash)?.[1];
  if (code === undefined) return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    await exchange(code);
  } catch (failure) {
    const refusal = Refusal.from(failure);
    signInNotice.set(refusal.passing ? refusal.message : "That link has been used or has expired.");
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

export async function signOut() {
  try {
    await request("/sign-in", { method: "DELETE" });
    forget();
  } catch {
    forget("This browser has forgotten its sign-in, but the gateway could not be told. It will expire by itself.");
  }
}
