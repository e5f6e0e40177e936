/** @import { Environment } from "../api/shapes" */
import { words } from "../model/format.js";
import { stageName } from "../model/stages.js";
import { html } from "./html.js";

/** @typedef {"good" | "bad" | "warning" | "busy" | "plain"} Tone */

/** @type {[Tone, string[]][]} */
const TONES = [
  ["good", ["SUCCEEDED", "DEPLOYED", "HEALTHY", "ONLINE", "COMPLETED", "IN_USE", "DELIVERED"]],
  ["bad", ["FAILED", "REJECTED", "DEPLOY_FAILURE", "DELETE_FAILURE", "DOWN", "LOST", "MISSING"]],
  ["warning", ["CANCELLING", "DEGRADED", "DRAINING", "UNKNOWN", "SKIPPED", "PENDING"]],
  ["busy", ["RUNNING", "DEPLOYING", "DELETING"]],
];

/** @param {string} state of a deployment, an environment, its health, a node or a volume */
export const toneOf = (state) => TONES.find(([, states]) => states.includes(state))?.[0] ?? "plain";

/** @type {(tone: Tone, text: string) => import("./html.js").View} */
export const badge = (tone, text) => html`<span class="badge ${tone}">${text}</span>`;

/** @param {string} text */
export const tag = (text) => html`<span class="tag">${text}</span>`;

/** @param {Record<string, string>} labels */
export const labelTags = (labels) => Object.entries(labels).map(([key, value]) => tag(`${key}=${value}`));

/** @param {string} state */
export const stateBadge = (state) => badge(toneOf(state), words(state));

const WAITS = new Map([
  ["APPROVAL", "Awaiting approval"],
  ["BAKE", "Baking"],
  ["UNLOCK", "Held"],
]);

/** @param {import("../api/shapes").Deployment} deployment */
export const deploymentBadge = ({ state, awaiting }) =>
  awaiting
    ? badge(awaiting === "BAKE" ? "busy" : "warning", WAITS.get(awaiting) ?? words(awaiting))
    : stateBadge(state);

/** @param {import("../api/shapes").Instance} instance */
export function stageBadge({ stage, healthy, errorCode, crashLooping, job, lastExit }) {
  if (healthy === null) return badge("warning", "Node lost");
  if (errorCode === "VOLUME_MISSING") return badge("bad", "Volume missing");
  if (crashLooping && stage !== "FAILED" && !stage.startsWith("STOP")) return badge("bad", "Crash loop");
  if (stage === "RUNNING") return healthy ? badge("good", "Running") : badge("bad", "Unhealthy");
  if (lastExit && !job && (stage === "STARTING" || stage === "HEALTH_CHECKING")) return badge("warning", "Restarting");
  const idle = ["QUEUED", "WAITING", "STOPPED", "COMPLETED", "FAILED"].includes(stage);
  return badge(idle ? toneOf(stage) : "busy", stageName(stage, job));
}

/**
 * Four separate answers: how the last deployment went, whether it is up, whether changes wait, and who is editing.
 * A lock and a hold are shown beside them.
 * @param {Environment} environment
 */
export function environmentBadges({ status, health, dirty, openSessions, holds, lock }) {
  const editors = [...new Set(openSessions.map((session) => session.owner))];
  const named = editors.length > 2 ? `${editors[0]} and ${editors.length - 1} others` : editors.join(" and ");
  return html`<span class="cluster">
    ${stateBadge(status)}
    ${health !== "NONE" && badge(toneOf(health), health === "UNKNOWN" ? "Health unknown" : words(health))}
    ${lock && badge("warning", "Locked")} ${holds.length > 0 && badge("warning", "Announcements held")}
    ${dirty && badge("warning", "Undeployed changes")}
    ${editors.length > 0 && badge("plain", `${named} ${editors.length > 1 ? "are" : "is"} editing`)}
  </span>`;
}
