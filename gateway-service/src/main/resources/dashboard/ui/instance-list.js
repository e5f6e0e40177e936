/** @import { Instance } from "../api/shapes" */
import { useState } from "preact/hooks";
import { counted, instanceName } from "../model/format.js";
import { isAtRest, trackKey } from "../model/stages.js";
import { stageBadge, tag } from "./badges.js";
import { html } from "./html.js";
import { addressesOf, lastExitNote, showMore, transferBar } from "./parts.js";

/** @typedef {import("./html.js").View} View */

const AT_FIRST = 25;

/** @param {Instance} instance */
function urgency({ stage, healthy, errorCode, crashLooping }) {
  if (stage === "FAILED" || errorCode || crashLooping || healthy === null || (stage === "RUNNING" && !healthy))
    return 2;
  return isAtRest(stage) || stage === "QUEUED" || stage === "WAITING" ? 0 : 1;
}

/**
 * Rows of instances. When there are too many to show, those in trouble and those at work come first.
 * @template {Instance} T
 * @param {{instances: T[], row: (instance: T) => View}} props
 */
export function InstanceList({ instances, row }) {
  const [limit, setLimit] = useState(AT_FIRST);
  const hidden = instances.length - limit;
  const shown =
    hidden > 0 ? instances.toSorted((one, other) => urgency(other) - urgency(one)).slice(0, limit) : instances;
  return html`
    <ul class="rows">
      ${shown.map(row)}
    </ul>
    ${hidden > 0 && showMore(`Show more (${hidden} not shown)`, () => setLimit(limit * 4))}
  `;
}

/**
 * What an instance is doing now, in one row.
 * @param {Instance} instance
 * @param {Instance[]} siblings those of its environment, which during an update include its other generation
 * @param {View} place
 * @param {{key?: string, action?: View}} [more]
 */
export function instanceRow(instance, siblings, place, { key = trackKey(instance), action } = {}) {
  const name = instanceName(instance);
  const twin = siblings.find((other) => instanceName(other) === name && other.generation !== instance.generation);
  const { stage, progress, message, restarts, healthy, serving, lastExit, version } = instance;
  // One that no version has yet may still have to settle, and its message says for how long.
  const settled = healthy && serving && version !== null && !message?.startsWith("cannot reach ");
  const toldByItsExit = stage === "COMPLETED" && lastExit !== null;
  return html`
    <li key=${key} class="row instance-row">
      <div class="main">
        <div class="cluster">
          <strong>${name}</strong>${twin && tag((twin.generation ?? 0) > (instance.generation ?? 0) ? "old" : "new")}
        </div>
        <p class="muted clipped">${place}${version !== null && ` · version ${version}`}</p>
      </div>
      <div>${stageBadge(instance)}</div>
      <div class="detail">
        ${
          progress && !isAtRest(stage)
            ? transferBar(name, progress)
            : html`<div class="cluster">
                ${stage === "RUNNING" && addressesOf(instance)} ${restarts > 0 && tag(counted(restarts, "restart"))}
                ${!settled && !toldByItsExit && message && html`<span class="muted">${message}</span>`}
                ${lastExit && lastExitNote(lastExit)} ${action}
              </div>`
        }
      </div>
    </li>
  `;
}
