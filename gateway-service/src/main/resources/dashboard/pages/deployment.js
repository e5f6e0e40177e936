/** @import { Caller, Deployment, Failure, Instance, StageEvent } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { path } from "../api/client.js";
import { cancelDeployment, getEnvironment } from "../api/routes.js";
import { useTitle } from "../live/address.js";
import { useDeployment } from "../live/deployment.js";
import { useClock, usePolled } from "../live/polling.js";
import { mayDeploy } from "../model/access.js";
import { counted, dateAndTime, duration, instanceName, timeOfDay, words } from "../model/format.js";
import { trackKey, tracksOf } from "../model/stages.js";
import { aftermath, isGone } from "../ui/aftermath.js";
import { deploymentBadge, toneOf } from "../ui/badges.js";
import { jobsNotice } from "../ui/caveats.js";
import { approveButton, trafficCard, waitingAt } from "../ui/checkpoint.js";
import { ConfirmButton } from "../ui/confirm.js";
import { deploymentTitle } from "../ui/deployment-list.js";
import { html } from "../ui/html.js";
import { InstanceList } from "../ui/instance-list.js";
import { Logs, logsWithheld } from "../ui/logs.js";
import { bar, card, environmentLink, pageHeading, versionLink } from "../ui/parts.js";
import { loaded, notice } from "../ui/states.js";
import { steppedRow } from "../ui/steps.js";
import { timeline } from "../ui/timeline.js";
import { ArchiveButton } from "../ui/volume-actions.js";
import { VolumeList } from "../ui/volume-list.js";

const ROLLBACKS = new Map([
  ["NOT_NEEDED", "Nothing had to be put back."],
  ["RESTORED", "The previous version is back."],
  ["INCOMPLETE", "The previous version could not be put back in full."],
]);

/** @param {{caller: Caller, id: string}} props */
export function DeploymentPage({ caller, id }) {
  const live = useDeployment(id);
  const known = live.data?.deployment;
  const time = useClock(!known?.finishedAt && !live.refusal);
  const ended = known?.finishedAt ? known.environment : null;
  const now = usePolled(async () => (ended === null ? undefined : getEnvironment(ended)), [ended]).data;
  useTitle(known ? deploymentTitle(known) : "Deployment");

  return loaded(live, ({ deployment, events }) => {
    const { instances, error, finishedAt, unconfirmedNodes, pendingNodes, purgedVolumes, keptVolumes } = deployment;
    const until = finishedAt ? Date.parse(finishedAt) : time;
    const tracks = tracksOf(events, until);
    /** @param {Instance} instance */
    const row = (instance) =>
      steppedRow(instance, tracks.get(trackKey(instance))?.spans ?? [], finishedAt !== null, isGone(instance, now));
    return html`
      ${heading(deployment, caller)} ${error && cause(error)} ${now && aftermath(deployment, now)}
      ${unconfirmedNodes.length > 0 && notice("warning", `Lost nodes, which clean up when they return: ${unconfirmedNodes.join(", ")}`)}
      ${pendingNodes.length > 0 && notice("warning", `Pending nodes, which get this version when they return: ${pendingNodes.join(", ")}`)}
      ${(!finishedAt || deployment.state === "SUCCEEDED") && jobsNotice(deployment)} ${summary(deployment, until)}
      ${trafficCard(deployment.traffic)}
      ${instances.length > 0 && card("Instances", h(InstanceList, { instances, row }))}
      ${purgedVolumes.length > 0 && card("Purged", h(VolumeList, { volumes: purgedVolumes, stateless: true }))}
      ${keptVolumes.length > 0 && card("Kept until a purge", h(VolumeList, { volumes: keptVolumes, stateless: true }))}
      ${tracks.size > 0 && timeline(deployment, [...tracks.values()], until)}
      ${mayDeploy(caller) ? h(Logs, { route: path`/deployments/${id}/logs`, name: `deployment-${id}`, instances }) : logsWithheld()}
      ${events.length > 0 && h(Events, { events })}
    `;
  });
}

/**
 * @param {Deployment} deployment
 * @param {Caller} caller
 */
function heading(deployment, caller) {
  const { id, environment, state, actor, message, createdAt, error, promotedFrom, transfer } = deployment;
  const cancellable = mayDeploy(caller) && (state === "QUEUED" || (state === "RUNNING" && !error));
  return pageHeading({
    title: deploymentTitle(deployment),
    above: html`<a href="/">Environments</a>${environmentLink(environment)}<span class="mono">${id}</span>`,
    beside: html`<span role="status">${deploymentBadge(deployment)}</span>`,
    below: html`${message && html`<span class="message">${message}</span>${" · "}`}${promotedFrom && html`The builds of ${versionLink(promotedFrom)}${" · "}`}${actor}
      · <time datetime=${createdAt}>${dateAndTime(createdAt)}</time>`,
    actions:
      mayDeploy(caller) && transfer?.kind === "EXPORT" && transfer.done
        ? h(ArchiveButton, { deployment })
        : cancellable && [
            h(ConfirmButton, {
              label: "Cancel deployment",
              question: "Cancel this deployment?",
              consequence: html`<p>What it has started is stopped, and what it has replaced is put back.</p>`,
              decline: "Let it go on",
              look: "danger",
              act: () => cancelDeployment(id),
            }),
            approveButton(deployment),
          ],
  });
}

/** @param {Failure} failure */
function cause(failure) {
  const [first, ...more] = failure.message.split("\n");
  const place = [instanceName(failure), failure.node].filter(Boolean).join(" on ");
  return notice(
    "bad",
    html`
      <div class="cause">
        <div class="cluster">
          <h2>${words(failure.code)}${place && `: ${place}`}</h2>
          <code>${failure.code}</code>
        </div>
        <p>${first}</p>
        ${more.length > 0 && html`<pre class="snippet mono" tabindex="0">${more.join("\n")}</pre>`}
      </div>
    `,
  );
}

/**
 * @param {Deployment} deployment
 * @param {number} until
 */
function summary(deployment, until) {
  const { state, percent, startedAt, finishedAt, error } = deployment;
  const elapsed = startedAt && duration(until - Date.parse(startedAt));
  return html`
    <section class="card padded summary" aria-label="Summary">
      <strong class="percent">${percent}%</strong>
      <p>${waitingAt(deployment, until) ?? condition(deployment)}</p>
      <span class="muted">${elapsed && (finishedAt ? `Took ${elapsed}` : `${elapsed} so far`)}</span>
      ${bar("Progress of the deployment", percent, error ? "bad" : toneOf(state))}
    </section>
  `;
}

/** @param {Deployment} deployment */
function condition({ environment, kind, state, version, queuePosition, awaiting, error, rollback, instances }) {
  switch (state) {
    case "QUEUED":
      if (awaiting) return `Held until ${environment} is unlocked.`;
      return queuePosition ? `Number ${queuePosition} in line.` : "Accepted, and waiting for the orchestrator.";
    case "RUNNING":
      return error ? "It has failed, and is cleaning up." : tally(instances);
    case "CANCELLING":
      return "Cancelling. It ends once every node has cleaned up.";
    case "SUCCEEDED":
      return kind === "DELETE"
        ? `${environment} is deleted.`
        : html`The result is
            <a href=${path`/environments/${environment}/versions/${version ?? ""}`}>version ${version}</a>.`;
    case "SUPERSEDED":
      return "A newer artifact took its place.";
    default:
      return `${words(state)}. ${ROLLBACKS.get(rollback ?? "") ?? "Nothing was changed."}`;
  }
}

/** @param {Instance[]} instances */
function tally(instances) {
  const changing = instances.filter(({ role }) => role !== "KEPT");
  const done = changing.filter(({ role, stage }) =>
    role === "REMOVED" ? stage === "STOPPED" : stage === "RUNNING" || stage === "COMPLETED",
  );
  return `${done.length} of ${counted(changing.length, "instance")} done`;
}

/**
 * There can be thousands, so they are rendered only while they are open.
 * @param {{events: StageEvent[]}} props
 */
function Events({ events }) {
  const [open, setOpen] = useState(false);
  return html`
    <details class="card" onToggle=${() => setOpen(!open)}>
      <summary>Events <span class="muted">${events.length}</span></summary>
      ${
        open &&
        html`<ol class="events">
          ${events.map(
            (event) => html`
              <li key=${event.sequence}>
                <time class="mono muted" datetime=${event.time}>${timeOfDay(event.time)}</time>
                <strong class="clipped">${instanceName(event)}</strong>
                <span>${event.message}</span>
              </li>
            `,
          )}
        </ol>`
      }
    </details>
  `;
}
