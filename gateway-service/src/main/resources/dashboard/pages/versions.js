/** @import { Environment, Version } from "../api/shapes" */
import { h } from "preact";
import { path } from "../api/client.js";
import { listVersions } from "../api/routes.js";
import { parameter, setParameter } from "../live/address.js";
import { useLoaded } from "../live/polling.js";
import { comparePlans } from "../model/diff.js";
import { words } from "../model/format.js";
import { badge } from "../ui/badges.js";
import { differenceList } from "../ui/differences.js";
import { html } from "../ui/html.js";
import { card, select, timeAgo, versionLink } from "../ui/parts.js";
import { PromoteButton } from "../ui/promote-button.js";
import { RollbackButton } from "../ui/rollback-button.js";
import { empty, loaded } from "../ui/states.js";

/** @param {{environment: Environment, selected: string | undefined}} props */
export function Versions({ environment, selected }) {
  const live = useLoaded(() => listVersions(environment.name), [environment.name, environment.version]);
  return loaded(live, (versions) => {
    if (versions.length === 0)
      return card("Versions", empty("No versions yet", "Each successful deployment that changes something makes one."));
    const shown = selected ? versions.find(({ version }) => String(version) === selected) : versions[0];
    return html`
      <div class="split">
        <ul class="card rows">
          ${versions.map((version) => row(environment, version, version === shown))}
        </ul>
        ${shown ? detail(environment, versions, shown) : card(`Version ${selected}`, empty("It is not in the history", "Old versions are pruned."))}
      </div>
    `;
  });
}

/** @type {(environment: Environment, version: number) => boolean} */
const isCurrent = (environment, version) => version === environment.version && environment.status !== "DELETED";

/** @type {(environment: Environment, version: Version, shown: boolean) => import("../ui/html.js").View} */
const row = (environment, { version, kind, actor, message, createdAt }, shown) => html`
  <li key=${version} class="row linked ${shown ? "selected" : ""}">
    <div class="main">
      <div class="cluster">
        <a class="cover" href=${path`/environments/${environment.name}/versions/${version}`} aria-current=${shown}
          >Version ${version}</a
        >
        ${isCurrent(environment, version) && badge("good", "Current")}
      </div>
      <p class="clipped">${message}</p>
      <p class="muted clipped">${words(kind)} by ${actor} · ${timeAgo(createdAt)}</p>
    </div>
  </li>
`;

/**
 * @param {Environment} environment
 * @param {Version[]} versions newest first
 * @param {Version} shown
 */
function detail(environment, versions, shown) {
  const title = `Version ${shown.version}`;
  const deployment = html`<a href=${path`/deployments/${shown.deploymentId}`}>Its deployment</a>`;
  if (!shown.plan)
    return card(title, empty("Plans are not shown", "They need a token with the role deploy."), deployment);

  const others = versions.filter((other) => other !== shown);
  const from = parameter("from") || String(others.find((other) => other.version < shown.version)?.version ?? "none");
  const base = others.find((other) => String(other.version) === from);
  /** @type {[string, string][]} */
  const choices = others.map(({ version }) => [String(version), `Changes from version ${version}`]);
  return card(
    title,
    html`
      <div class="toolbar cluster">
        ${select("Compare with", base ? from : "none", [...choices, ["none", "The whole plan"]], (choice) => setParameter("from", choice))}
        <a
          class="button"
          href=${path`/deploy?environment=${environment.name}` + (isCurrent(environment, shown.version) ? "" : `&version=${shown.version}`)}
          >Edit as a new plan</a
        >
        ${!isCurrent(environment, shown.version) && rollbackButton(environment, versions, shown)}
        ${h(PromoteButton, { key: shown.version, from: { environment: environment.name, version: shown.version } })}
      </div>
      ${shown.promotedFrom && html`<p class="row muted"><span>Has the builds of ${versionLink(shown.promotedFrom)}</span></p>`}
      ${shown.promotedTo.map((to) => html`<p class="row muted"><span>Promoted to ${versionLink(to)}</span></p>`)}
      ${changes(base, shown)}
    `,
    deployment,
  );
}

/**
 * @param {Version | undefined} from
 * @param {Version} to
 */
function changes(from, to) {
  const differences = comparePlans(from?.plan ?? { workloads: {} }, to.plan ?? { workloads: {} });
  return differences.length > 0 ? differenceList(differences) : empty("The two plans are the same");
}

/**
 * @param {Environment} environment
 * @param {Version[]} versions
 * @param {Version} target
 */
function rollbackButton(environment, versions, target) {
  const current = versions.find(({ version }) => isCurrent(environment, version));
  return h(RollbackButton, {
    key: target.version,
    environment: environment.name,
    version: target.version,
    current: environment.version,
    comparison: changes(current, target),
  });
}
