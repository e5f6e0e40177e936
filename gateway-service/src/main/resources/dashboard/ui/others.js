/** @import { Edit } from "../live/edit.js" */
import { path } from "../api/client.js";
import { getSession } from "../api/editing.js";
import { getEnvironment } from "../api/routes.js";
import { useAction } from "../live/action.js";
import { usePolled } from "../live/polling.js";
import { html } from "./html.js";
import { notice, refusalNotice } from "./states.js";

/**
 * What has happened around a session while it was open: other editors, new versions, and conflicts.
 * @param {{edit: Edit, environment: string, id: string, onResolved: () => void}} props
 */
export function Others({ edit, environment, id, onResolved }) {
  const { data } = usePolled(() => Promise.all([getSession(environment, id), getEnvironment(environment)]), [id]);
  const action = useAction();
  if (!data) return null;
  const [{ state, baseVersion, conflicts, rivalChanges, lastDeploymentId }, { version, openSessions }] = data;
  const editors = [...new Set(openSessions.filter((other) => other.id !== id).map(({ owner }) => owner))];

  /** @type {(keep: "mine" | "theirs") => import("./html.js").View} */
  const keepButton = (keep) =>
    html`<button
      type="button"
      class="button"
      aria-busy=${action.busy}
      onClick=${() => action.run(() => edit.resolve(keep).then(onResolved))}
    >
      Keep ${keep}
    </button>`;

  /** @param {string} workload */
  const conflict = (workload) => {
    const rival = rivalChanges.find((change) => change.workload === workload);
    const link =
      rival &&
      html`<a href=${path`/environments/${environment}/versions/${rival.version}`}>version ${rival.version}</a>`;
    return html`<p>
      You have changed <strong>${workload}</strong>, and so has
      ${rival ? html`${rival.actor} in ${link}` : "someone else"}.
    </p>`;
  };

  if (state === "DEPLOYING" || state === "DEPLOYED") {
    return notice(
      "busy",
      html`<p>
        This text ${state === "DEPLOYED" ? "has been" : "is being"} deployed.
        <a href=${path`/deployments/${lastDeploymentId ?? ""}`}>See the deployment</a>
      </p>`,
    );
  }
  return html`
    ${editors.length > 0 && notice("busy", `Also editing: ${editors.join(", ")}`)}
    ${
      conflicts.length > 0
        ? notice(
            "warning",
            html`<div class="stack conflicts">
              <div>${conflicts.map(conflict)}</div>
              <div class="cluster">${keepButton("mine")} ${keepButton("theirs")}</div>
            </div>`,
          )
        : version !== baseVersion &&
          notice(
            "busy",
            `${environment} has moved on from version ${baseVersion} to ${version}. Your changes will be merged with that.`,
          )
    }
    ${refusalNotice(action.refusal)}
  `;
}
