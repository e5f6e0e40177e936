/** @import { Caller, Deployment, Environment, Instance, Volume } from "../api/shapes" */
import { h } from "preact";
import { path } from "../api/client.js";
import { getEnvironment, listDeployments } from "../api/routes.js";
import { useTitle } from "../live/address.js";
import { usePolled } from "../live/polling.js";
import { mayDeploy } from "../model/access.js";
import { versionSummary } from "../model/fleet.js";
import { badge, environmentBadges } from "../ui/badges.js";
import { BehindList } from "../ui/behind-list.js";
import { waitNotice } from "../ui/checkpoint.js";
import { DeleteButton } from "../ui/delete-button.js";
import { deploymentList } from "../ui/deployment-list.js";
import { holdList } from "../ui/hold-list.js";
import { HookList } from "../ui/hook-list.js";
import { html } from "../ui/html.js";
import { InstanceList, instanceRow } from "../ui/instance-list.js";
import { LockButton, lockNotice } from "../ui/lock.js";
import { Logs, logsWithheld } from "../ui/logs.js";
import { card, pageHeading } from "../ui/parts.js";
import { RestartButton } from "../ui/restart-button.js";
import { RouteList } from "../ui/route-list.js";
import { ScaleButton } from "../ui/scale-button.js";
import { SecretList } from "../ui/secret-list.js";
import { empty, loaded } from "../ui/states.js";
import { UsageCards } from "../ui/usage.js";
import { volumeActions } from "../ui/volume-actions.js";
import { VolumeList } from "../ui/volume-list.js";
import { Runs } from "./runs.js";
import { Versions } from "./versions.js";

const RECENT = 8;

const TABS = [
  ["", "Overview"],
  ["versions", "Versions"],
  ["runs", "Runs"],
  ["usage", "Usage"],
  ["logs", "Logs"],
];

/** @param {{caller: Caller, name: string, tab: string, version: string | undefined}} props */
export function EnvironmentPage({ caller, name, tab, version }) {
  useTitle(name);
  const live = usePolled(
    () => Promise.all([getEnvironment(name), listDeployments({ environment: name }, RECENT)]),
    [name],
  );
  const home = path`/environments/${name}`;

  /** @type {(environment: Environment, recent: Deployment[]) => import("../ui/html.js").View} */
  const content = (environment, recent) => {
    if (tab === "versions") return h(Versions, { environment, selected: version });
    if (tab === "runs") return h(Runs, { environment, selected: version, mayChange: mayDeploy(caller) });
    if (tab === "usage") return h(UsageCards, { environment: name });
    if (tab !== "logs") return overview(environment, recent, caller);
    return mayDeploy(caller)
      ? h(Logs, { route: `${home}/logs`, name, instances: environment.instances })
      : logsWithheld();
  };

  return loaded(
    live,
    ([environment, recent]) => html`
      ${pageHeading({
        title: name,
        above: html`<a href="/">Environments</a>`,
        beside: environmentBadges(environment),
        below: versionSummary(environment),
        actions:
          mayDeploy(caller) &&
          html`${(environment.status !== "DELETED" || environment.volumes.length > 0) && h(DeleteButton, { environment: name })}
            ${h(LockButton, { environment })}
            <a class="button primary" href=${path`/deploy?environment=${name}`}>Edit the plan</a>`,
      })}
      ${environment.lock && lockNotice(environment.lock)} ${recent.items.map(waitNotice)}
      <nav class="tabs ruled" aria-label="Views of ${name}">
        ${TABS.map(([id, label]) => html`<a href=${id ? `${home}/${id}` : home} aria-current=${id === tab ? "page" : undefined}>${label}</a>`)}
      </nav>
      ${content(environment, recent.items)}
    `,
  );
}

/**
 * @param {Environment} environment
 * @param {Deployment[]} recent
 * @param {Caller} caller
 */
function overview(environment, recent, caller) {
  const { name, version, instances, volumes, openSessions, behind, holds, routes } = environment;
  /** @param {Instance} instance */
  const row = (instance) =>
    instanceRow(instance, instances, instance.node ? `on ${instance.node}` : "not placed", {
      action: mayDeploy(caller) && terminalLink(name, instance),
    });
  /** @param {Volume} volume */
  const action = (volume) => mayDeploy(caller) && volumeActions(name, volume);
  const scaled = environment.scales.map(({ workload, replicas, planned }) =>
    badge("warning", `${workload} scaled from ${planned} to ${replicas}`),
  );
  return html`
    ${holds.length > 0 && holdList(environment, mayDeploy(caller))}
    ${behind.length > 0 && card(`Nodes behind version ${version}`, h(BehindList, { behind }))}
    ${routes.length > 0 && card("Addresses", h(RouteList, { routes }))}
    ${card("Instances", instances.length > 0 ? h(InstanceList, { instances, row }) : empty("Nothing runs here"), html`${scaled} ${mayDeploy(caller) && [h(RestartButton, { environment }), h(ScaleButton, { environment })]}`)}
    ${volumes.length > 0 && card("Volumes", h(VolumeList, { volumes, action }))}
    ${
      openSessions.length > 0 &&
      card(
        "Open sessions",
        html`<ul class="rows">
          ${openSessions.map(sessionRow)}
        </ul>`,
      )
    }
    ${mayDeploy(caller) && h(SecretList, { environment: name })}
    ${mayDeploy(caller) && h(HookList, { environment: name })}
    ${card(
      "Deployments",
      recent.length > 0 ? deploymentList(recent) : empty("No deployments yet"),
      html`<a href=${path`/deployments?environment=${name}`}>See all</a>`,
    )}
  `;
}

/** @type {(environment: string, instance: Instance) => import("../ui/html.js").View} */
const terminalLink = (environment, { workload, replica, stage, healthy }) =>
  stage === "RUNNING" &&
  healthy !== null &&
  html`<a
    class="last"
    target="_blank"
    aria-label="Terminal in ${workload}/${replica}"
    href=${path`/terminal?environment=${environment}&workload=${workload}&replica=${replica}`}
    >Terminal</a
  >`;

/** @param {Environment["openSessions"][number]} session */
const sessionRow = ({ id, owner, dirty }) => html`
  <li key=${id} class="row instance-row">
    <strong class="main">${owner}</strong>
    <div>${dirty ? badge("warning", "Undeployed changes") : badge("plain", "No changes")}</div>
    <span class="detail mono muted">${id}</span>
  </li>
`;
