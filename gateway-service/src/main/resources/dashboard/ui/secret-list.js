/** @import { Secret } from "../api/shapes" */
import { h } from "preact";
import { listSecrets, removeSecret, restartWorkload } from "../api/routes.js";
import { usePolled } from "../live/polling.js";
import { badge, tag } from "./badges.js";
import { ConfirmButton } from "./confirm.js";
import { html } from "./html.js";
import { card, timeAgo } from "./parts.js";
import { SecretForm } from "./secret-form.js";

/**
 * An environment's secrets, and the form that sets one.
 * @param {{environment: string}} props
 */
export function SecretList({ environment }) {
  const secrets = usePolled(() => listSecrets(environment), [environment]).data ?? [];
  return card(
    "Secrets",
    html`
      <ul class="rows unless-empty">
        ${secrets.map((secret) => row(secret, environment))}
      </ul>
      ${h(SecretForm, { environment })}
    `,
  );
}

/**
 * @param {Secret} secret
 * @param {string} environment
 */
function row({ name, version, updatedAt, updatedBy, users, outdated }, environment) {
  return html`
    <li key=${name} class="row action-row">
      <strong class="main">${name}</strong>
      <div class="detail cluster">
        ${tag(`Version ${version}`)}
        <span>${users.length > 0 ? `Used by ${users.join(", ")}` : "Not used"}</span>
        <span class="muted">· set by ${updatedBy} ${timeAgo(updatedAt)}</span>
      </div>
      <div>
        ${h(ConfirmButton, {
          label: "Remove",
          question: `Remove the secret ${name}?`,
          consequence: html`<p>
            Its value cannot be brought back.
            ${users.length > 0 && `It is still named by ${users.join(", ")}. Instances that have it keep it.`}
          </p>`,
          decline: "Keep it",
          look: "danger",
          act: (key) => removeSecret(environment, name, key),
        })}
      </div>
      ${outdated.map((workload) => restartOffer(workload, environment))}
    </li>
  `;
}

/** @type {(workload: string, environment: string) => import("./html.js").View} */
const restartOffer = (workload, environment) => html`
  <div key=${workload} class="detail below cluster">
    ${badge("warning", `${workload} has an old value`)}
    ${h(ConfirmButton, {
      label: `Restart ${workload}`,
      question: `Restart ${workload}?`,
      consequence: html`<p>Its instances start again with the current secrets, a batch at a time.</p>`,
      decline: "Not now",
      look: "primary",
      act: (key) => restartWorkload(environment, workload, "A secret has changed", key),
    })}
  </div>
`;
