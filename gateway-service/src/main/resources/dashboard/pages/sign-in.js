import { useState } from "preact/hooks";
import { publicJson } from "../api/client.js";
import { goToIssuer, signInNotice } from "../api/credential.js";
import { signInWithToken } from "../api/sign-in.js";
import { useAction } from "../live/action.js";
import { useTitle } from "../live/address.js";
import { useLoaded } from "../live/polling.js";
import { useStore } from "../live/store.js";
import { html, withValue } from "../ui/html.js";
import { brand } from "../ui/shell.js";
import { notice, refusalNotice } from "../ui/states.js";

/** @type {() => Promise<{oidc: boolean}>} */
const getMethods = () => publicJson("/sign-in/methods");

/** It leaves the address alone, so that a shared link opens once the user is in. */
export function SignInPage() {
  useTitle("Sign in");
  const reason = useStore(signInNotice);
  const [token, setToken] = useState("");
  const action = useAction();
  const oidc = useLoaded(getMethods, []).data?.oidc;

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    void action.run(() => signInWithToken(token.trim()));
  }

  return html`
    <main class="sign-in stack">
      ${brand()}
      <form class="card stack padded" onSubmit=${submit}>
        <h1>Sign in</h1>
        ${reason && notice("warning", reason)}
        ${oidc && html`<button type="button" class="button primary" onClick=${goToIssuer}>Sign in with single sign-on</button>`}
        <p>${oidc ? "Or run" : "Run"} this command and open the link that it prints:</p>
        <pre class="snippet mono">slipway dashboard</pre>
        <label>
          Or paste a token
          <input
            type="password"
            name="token"
            autocomplete="off"
            required
            value=${token}
            onInput=${withValue(setToken)}
          />
        </label>
        ${refusalNotice(action.refusal)}
        <button class="button ${oidc ? "" : "primary"}" aria-busy=${action.busy}>Sign in</button>
        <p class="muted">The token is traded for a sign-in that expires, and is not stored.</p>
      </form>
    </main>
  `;
}
