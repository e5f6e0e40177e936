/** @import { Deployment } from "../api/shapes" */
import { path } from "../api/client.js";
import { duration, words } from "../model/format.js";
import { deploymentBadge, toneOf } from "./badges.js";
import { html } from "./html.js";
import { bar, timeAgo } from "./parts.js";

const VERBS = new Map([
  ["ROLLBACK", "Roll back"],
  ["ARTIFACT", "New artifact for"],
  ["PROMOTION", "Promote to"],
  ["TRANSFER", "Copy data in"],
]);

/** @param {Deployment} deployment */
export function deploymentTitle({ kind, environment }) {
  return `${VERBS.get(kind) ?? words(kind)} ${environment}`;
}

/** @param {Deployment[]} deployments */
export const deploymentList = (deployments) =>
  html`<ul class="rows">
    ${deployments.map(row)}
  </ul>`;

/** @param {Deployment} deployment */
function row(deployment) {
  const { id, actor, message, error, createdAt } = deployment;
  return html`
    <li key=${id} class="row deployment-row linked">
      <div>${deploymentBadge(deployment)}</div>
      <div class="main">
        <a class="cover" href=${path`/deployments/${id}`}>${deploymentTitle(deployment)}</a>
        <p class="muted clipped">${[error && words(error.code), message].filter(Boolean).join(" · ")}</p>
      </div>
      <div class="muted">${outcome(deployment)}</div>
      <div class="muted end clipped">${actor} · ${timeAgo(createdAt)}</div>
    </li>
  `;
}

/** @param {Deployment} deployment */
function outcome({ state, percent, queuePosition, version, startedAt, finishedAt }) {
  if (state === "QUEUED") return queuePosition && `Number ${queuePosition} in line`;
  if (!finishedAt) return html`<div class="inline-bar">${bar("Progress", percent, toneOf(state))} ${percent}%</div>`;
  const took = startedAt && duration(Date.parse(finishedAt) - Date.parse(startedAt));
  return [version && `Version ${version}`, took && `${version ? "in" : "Took"} ${took}`].filter(Boolean).join(" ");
}
