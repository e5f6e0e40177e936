/** @import { Deployment, TrafficComparison, TrafficFigures } from "../api/shapes" */
/** @import { Tone } from "./badges.js" */
/** @import { View } from "./html.js" */
import { h } from "preact";
import { path } from "../api/client.js";
import { approveDeployment } from "../api/routes.js";
import { duration } from "../model/format.js";
import { badge } from "./badges.js";
import { ConfirmButton } from "./confirm.js";
import { html } from "./html.js";
import { card } from "./parts.js";
import { notice } from "./states.js";

/** @type {Map<string, [Tone, string]>} */
const VERDICTS = new Map([
  ["NO_WORSE", ["good", "No worse"]],
  ["MORE_ERRORS", ["bad", "More errors"]],
  ["SLOWER", ["bad", "Slower"]],
  ["TOO_FEW_REQUESTS", ["warning", "Too few requests"]],
]);

/**
 * Null unless it waits at a checkpoint.
 * @type {(deployment: Deployment, now: number) => string | null}
 */
export function waitingAt({ awaiting, checkpoint }, now) {
  if (!awaiting || !checkpoint) return null;
  const { number, of, description, bakeEndsAt } = checkpoint;
  const state =
    awaiting === "BAKE" && bakeEndsAt
      ? `Baking, ${duration(Math.max(0, Date.parse(bakeEndsAt) - now))} left`
      : "Awaiting approval";
  return `${state}${of > 1 ? ` at checkpoint ${number} of ${of}` : ""}: ${description}.`;
}

/**
 * Leads to a deployment that only a person can move on.
 * @param {Deployment} deployment
 */
export function waitNotice(deployment) {
  const link = (/** @type {string} */ text) => html`<a href=${path`/deployments/${deployment.id}`}>${text}</a>`;
  if (deployment.awaiting === "APPROVAL") {
    return notice("warning", html`<p>${waitingAt(deployment, Date.now())} ${link("Review it")}</p>`);
  }
  return (
    deployment.awaiting === "UNLOCK" && notice("warning", html`<p>Unlocking deploys ${link("an announced build")}.</p>`)
  );
}

/** @param {Deployment} deployment */
export const approveButton = ({ id, awaiting, checkpoint, traffic }) =>
  awaiting &&
  checkpoint &&
  h(ConfirmButton, {
    // A dialog must not outlast the checkpoint that it asks about.
    key: checkpoint.number,
    label: "Approve",
    question: awaiting === "BAKE" ? "Cut the bake short?" : "Approve this deployment?",
    consequence: html`<p>
        ${checkpoint.number < checkpoint.of ? "It goes on to its next checkpoint." : "It goes on to its end."}
      </p>
      ${traffic.length > 0 && html`<div class="card">${traffic.map(comparison)}</div>`}`,
    decline: "Not yet",
    look: "primary",
    act: (key) => approveDeployment(id, checkpoint.number, key),
  });

/** @param {TrafficComparison[]} traffic */
export const trafficCard = (traffic) => traffic.length > 0 && card("Traffic", traffic.map(comparison));

/** @param {TrafficComparison} compared */
function comparison({ workload, canary, baseline, verdict }) {
  const [tone, text] = VERDICTS.get(verdict) ?? ["plain", verdict];
  return html`<table class="figures" key=${workload}>
    <caption>
      <span class="cluster"><strong>${workload}</strong> ${badge(tone, text)}</span>
    </caption>
    <thead>
      <tr>
        ${["Version", "Requests", "Errors", "Median", "p99"].map((name) => html`<th scope="col">${name}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${row("New", canary)} ${row("Old", baseline)}
    </tbody>
  </table>`;
}

/** @type {(version: string, figures: TrafficFigures) => View} */
const row = (version, { requests, errors, p50Millis, p99Millis }) =>
  html`<tr>
    <th scope="row">${version}</th>
    <td>${requests.toLocaleString()}</td>
    <td>${requests > 0 ? `${((100 * errors) / requests).toFixed(1)}%` : "–"}</td>
    ${[p50Millis, p99Millis].map((millis) => html`<td>${millis === null ? "–" : `${millis} ms`}</td>`)}
  </tr>`;
