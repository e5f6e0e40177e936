/** @import { Environment, Lock } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { lock, unlock } from "../api/routes.js";
import { ConfirmButton } from "./confirm.js";
import { html, withValue } from "./html.js";
import { timeAgo } from "./parts.js";
import { notice } from "./states.js";

/** @param {Lock} held */
export const lockNotice = ({ by, reason, since }) =>
  notice("warning", html`<p>Locked ${timeAgo(since)} by ${by}: ${reason}</p>`);

/** @param {{environment: Environment}} props */
export function LockButton({ environment }) {
  const [reason, setReason] = useState("");
  const { name } = environment;
  return environment.lock
    ? h(ConfirmButton, {
        key: "unlock",
        label: "Unlock",
        question: `Unlock ${name}?`,
        consequence: html`<p>Announcements that were held meanwhile are deployed.</p>`,
        decline: "Keep it locked",
        look: "plain",
        act: (key) => unlock(name, key),
      })
    : h(ConfirmButton, {
        key: "lock",
        label: "Lock",
        question: `Lock ${name}?`,
        consequence: html`<p>
            Deployments are refused and announcements are held. Repair goes on, and so does a deployment that is under
            way.
          </p>
          <label
            >Reason <input name="reason" maxlength="1000" value=${reason} onInput=${withValue(setReason)}
          /></label>`,
        decline: "Not now",
        look: "plain",
        act: (key) => lock(name, reason, key).then(() => setReason("")),
      });
}
