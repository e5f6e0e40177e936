/** @import { Instance } from "../api/shapes" */
/** @import { Span, Step } from "../model/stages.js" */
import { duration, instanceName, saving } from "../model/format.js";
import { isAtRest, stageName, stepsOf, trackKey } from "../model/stages.js";
import { stageBadge, tag } from "./badges.js";
import { html } from "./html.js";
import { addressesOf, lastExitNote, transferBar } from "./parts.js";

const ROLES = new Map([
  ["KEPT", "unchanged"],
  ["REMOVED", "removed"],
  ["RESTORED", "previous version"],
]);

const SPOKEN = { done: "done", current: "under way", ahead: "to come", failed: "failed", halted: "not finished" };

/**
 * An instance on its way through a deployment.
 * @param {Instance} instance
 * @param {Span[]} spans
 * @param {boolean} ended
 * @param {boolean} gone whether it has left its environment since
 */
export function steppedRow(instance, spans, ended, gone) {
  const { stage, node, progress, message, lastExit } = instance;
  const name = instanceName(instance);
  const role = instance.role === "NEW" && stage === "STOPPED" ? "undone" : ROLES.get(instance.role ?? "");
  const replaced = gone && stage === "RUNNING";
  const moving = progress && !ended && !isAtRest(stage);
  // A new instance that runs may still have to settle, and its message says for how long.
  const arriving = !ended && instance.role === "NEW" && stage === "RUNNING";
  const telling = !isAtRest(stage) || stage === "FAILED" || arriving;
  return html`
    <li key=${trackKey(instance)} class="row stepped-row" data-stage=${stage}>
      <div class="main">
        <div class="cluster">
          <strong>${name}</strong
          >${role && tag(role)}${replaced && tag("since replaced")}${instance.crashLooping && !ended && stageBadge(instance)}
        </div>
        <p class="muted clipped">${node ? `on ${node}` : "not placed"}</p>
        ${stage === "RUNNING" && !replaced && html`<p class="cluster">${addressesOf(instance)}</p>`}
      </div>
      <div class="detail">
        <ol class="steps" aria-label="Stages of ${name}">
          ${stepsOf(instance, spans, ended).map((each) => step(each, instance.job))}
        </ol>
        ${moving ? transferBar(name, progress) : message && telling && html`<p class="muted">${message}</p>`}
        ${instance.delta && instance.role === "NEW" && html`<p class="muted">As a delta: ${saving(instance.delta)}</p>`}
        ${lastExit && html`<p>${lastExitNote(lastExit)}</p>`}
      </div>
    </li>
  `;
}

/** @type {(step: Step, job: boolean) => import("./html.js").View} */
const step = ({ stage, state, ms }, job) => html`
  <li class=${state} aria-current=${state === "current" ? "step" : undefined}>
    <i role="img" aria-label=${SPOKEN[state]}></i>
    <span>${stageName(stage, job)}</span>
    ${ms !== undefined && html`<small>${duration(ms)}</small>`}
  </li>
`;
