/** @import { Environment, Node } from "../api/shapes" */
/** @import { Holding } from "../model/fleet.js" */
import { useState } from "preact/hooks";
import { listEnvironments, listNodes } from "../api/routes.js";
import { parameter, setParameter, useTitle } from "../live/address.js";
import { usePolled } from "../live/polling.js";
import { fleetOf, versionSummary } from "../model/fleet.js";
import { counted } from "../model/format.js";
import { badge, labelTags, stateBadge, tag } from "../ui/badges.js";
import { html, withValue } from "../ui/html.js";
import { card, environmentLink, pageHeading, showMore, timeAgo } from "../ui/parts.js";
import { rows } from "../ui/rows.js";
import { loaded } from "../ui/states.js";

const AT_FIRST = 50;

export function FleetPage() {
  useTitle("Fleet");
  const live = usePolled(() => Promise.all([listNodes(), listEnvironments()]), []);
  const [limit, setLimit] = useState(AT_FIRST);
  const filter = parameter("node");
  const nodes = live.data?.[0] ?? [];
  const linked = nodes.filter(({ credential }) => credential);
  /** @param {Node[]} some */
  const heard = (some) => some.filter(({ state }) => state !== "LOST").length;

  /** @param {Node} node */
  const matches = ({ id, labels }) =>
    [id, ...Object.entries(labels).map((label) => label.join("="))].some((text) => text.includes(filter.trim()));

  return html`
    ${pageHeading({
      title: "Fleet",
      below:
        live.data &&
        `${heard(nodes)} of ${counted(nodes.length, "node")} heard from · ${heard(linked)} of ${counted(linked.length, "link")} up`,
      actions: html`<input
        type="search"
        aria-label="Filter by name or label"
        placeholder="Filter by name or label"
        value=${filter}
        onInput=${withValue((text) => setParameter("node", text))}
      />`,
    })}
    ${loaded(live, ([, environments]) => {
      const fleet = fleetOf(nodes.filter(matches), environments);
      const spread = environments.filter(isSpread).sort((one, other) => other.behind.length - one.behind.length);
      return html`
        ${spread.length > 0 && card("Versions", rows(spread.map(versionRow), ""))}
        ${card(
          "Nodes",
          html`${rows(fleet.slice(0, limit).map(nodeRow), "No node matches")}
          ${fleet.length > limit && showMore(`Show more (${fleet.length - limit} not shown)`, () => setLimit(limit * 4))}`,
        )}
      `;
    })}
  `;
}

/** @param {Environment} environment */
const isSpread = ({ instances, behind }) => behind.length > 0 || new Set(instances.map(({ node }) => node)).size > 1;

/** @type {(environment: Environment) => import("../ui/rows.js").Row} */
const versionRow = (environment) => ({
  title: environmentLink(environment.name),
  state:
    environment.behind.length > 0
      ? badge("warning", `${environment.behind.length} behind`)
      : badge("good", "Up to date"),
  detail: versionSummary(environment),
});

/** @type {(entry: {node: Node, runs: Holding[]}) => import("../ui/rows.js").Row} */
const nodeRow = ({ node: { id, state, credential, address, lastSeenAt, labels }, runs }) => ({
  title: id,
  below: html`${credential === "REVOKED" ? "Link revoked" : credential ? "Linked" : "Direct"}${address && ` · ${address}`}
  · ${timeAgo(lastSeenAt)}`,
  state: html`<div class="cluster">${stateBadge(state)} ${labelTags(labels)}</div>`,
  detail: runs.map(holding),
});

/** @param {Holding} held */
function holding({ environment, versions, behind, error }) {
  const text = versions.length > 0 ? `${environment}: version ${versions.join(" and ")}` : environment;
  return behind
    ? html`${badge(error ? "bad" : "warning", `${text}, behind`)}<span class="muted">${error}</span>`
    : tag(text);
}
