/** @import { Caller, Deployment, Environment } from "../api/shapes" */
import { path } from "../api/client.js";
import { listDeployments, listEnvironments } from "../api/routes.js";
import { parameter, setParameter, useTitle } from "../live/address.js";
import { usePolled } from "../live/polling.js";
import { mayDeploy } from "../model/access.js";
import { conditionOf, CONDITIONS, problemsFirst } from "../model/condition.js";
import { versionSummary } from "../model/fleet.js";
import { counted, instanceName } from "../model/format.js";
import { environmentBadges } from "../ui/badges.js";
import { deploymentList } from "../ui/deployment-list.js";
import { html, withValue } from "../ui/html.js";
import { card, pageHeading } from "../ui/parts.js";
import { empty, loaded } from "../ui/states.js";

const RECENT = 5;
const WORTH_FILTERING = 8;

const LABELS = { problem: "With problems", changing: "Changing", fine: "Fine", deleted: "Deleted" };

/** @param {{caller: Caller}} props */
export function EnvironmentsPage({ caller }) {
  useTitle("Environments");
  const live = usePolled(() => Promise.all([listEnvironments(), listDeployments({}, RECENT)]), []);
  const filter = parameter("name");
  const filtering = filter !== "" || (live.data?.[0].length ?? 0) > WORTH_FILTERING;
  const actions = html`
    ${filtering && html`<input type="search" aria-label="Filter by name" placeholder="Filter by name" value=${filter} onInput=${withValue((text) => setParameter("name", text))} />`}
    ${mayDeploy(caller) && html`<a class="button primary" href="/deploy">Deploy a plan</a>`}
  `;
  return html`
    ${pageHeading({ title: "Environments", actions })}
    ${loaded(live, ([environments, recent]) => [environments.length > 1 && counts(environments), list(environments, filter), recent.items.length > 0 && recentDeployments(recent.items)])}
  `;
}

/** @param {Environment[]} environments */
function counts(environments) {
  const chosen = parameter("state");
  /** @type {(state: string, label: string, count: number) => import("../ui/html.js").View} */
  const choice = (state, label, count) =>
    (count > 0 || state === chosen || state === "problem") &&
    html`<button
      class="button ${state === "problem" && count > 0 ? "danger" : ""}"
      aria-pressed=${state === chosen}
      onClick=${() => setParameter("state", state)}
    >
      ${label}: ${count}
    </button>`;
  return html`<div class="cluster" role="group" aria-label="Filter by state">
    ${choice("", "All", environments.length)}
    ${CONDITIONS.map((state) => choice(state, LABELS[state], environments.filter((each) => conditionOf(each) === state).length))}
  </div>`;
}

/**
 * @param {Environment[]} environments
 * @param {string} filter
 */
function list(environments, filter) {
  const state = parameter("state");
  const shown = environments
    .filter((environment) => environment.name.includes(filter.trim().toLowerCase()))
    .filter((environment) => !state || conditionOf(environment) === state)
    .sort(problemsFirst);
  const none =
    filter || state
      ? empty("No environment matches")
      : empty(
          "No environments yet",
          html`The first deployment makes one. Try <code>slipway deploy examples/hello.yaml</code>`,
        );
  return html`<div class="card">
    ${
      shown.length === 0
        ? none
        : html`<ul class="rows">
            ${shown.map(row)}
          </ul>`
    }
  </div>`;
}

/** @param {Environment} environment */
function row(environment) {
  const { name, instances } = environment;
  const services = instances.filter((instance) => instance.stage !== "COMPLETED");
  // During an update a replica has two instances, and counts once.
  const replicas = new Set(services.map(instanceName)).size;
  const up = new Set(services.filter((instance) => instance.healthy).map(instanceName)).size;
  return html`
    <li key=${name} class="row environment-row linked">
      <div class="main">
        <a class="cover" href=${path`/environments/${name}`}>${name}</a>
        <p class="muted clipped">
          ${[...new Set(instances.map((instance) => instance.workload))].join(", ") || "No workloads"}
        </p>
      </div>
      <div class="detail">${environmentBadges(environment)}</div>
      <div class="end">
        ${versionSummary(environment)}
        <p class="muted">${replicas > 0 && `${up} of ${counted(replicas, "replica")} up`}</p>
      </div>
    </li>
  `;
}

/** @param {Deployment[]} deployments */
const recentDeployments = (deployments) =>
  card("Recent deployments", deploymentList(deployments), html`<a href="/deployments">See all</a>`);
