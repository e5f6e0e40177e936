/** @import { Hook } from "../api/shapes" */
import { h } from "preact";
import { listHooks, revokeHook } from "../api/routes.js";
import { usePolled } from "../live/polling.js";
import { dateAndTime } from "../model/format.js";
import { ConfirmButton } from "./confirm.js";
import { html } from "./html.js";
import { card, timeAgo } from "./parts.js";

/**
 * The hooks that can redeploy an environment, if there are any.
 * @param {{environment: string}} props
 */
export function HookList({ environment }) {
  const hooks = usePolled(() => listHooks(environment), [environment]).data ?? [];
  if (hooks.length === 0) return null;
  return card(
    "Hooks",
    html`<ul class="rows">
      ${hooks.map((hook) => row(hook, environment))}
    </ul>`,
  );
}

/**
 * @param {Hook} hook
 * @param {string} environment
 */
function row({ id, artifact, kind, job, branch, file, tag, createdBy, createdAt, expiresAt }, environment) {
  const source = [kind, job, branch, file, tag].filter(Boolean).join(" ");
  return html`
    <li key=${id} class="row instance-row">
      <strong class="main">${artifact}</strong>
      <div>
        ${h(ConfirmButton, {
          label: "Revoke",
          question: `Revoke this hook for ${environment}?`,
          consequence: html`<p>It will never deploy here again. Other environments keep it.</p>`,
          decline: "Keep it",
          look: "danger",
          act: () => revokeHook(environment, id),
        })}
      </div>
      <span class="detail muted">
        ${source}, made by ${createdBy} ${timeAgo(createdAt)}${expiresAt && `, until ${dateAndTime(expiresAt)}`}
      </span>
    </li>
  `;
}
