/** @import { Node, NodeBehind } from "../api/shapes" */
import { useState } from "preact/hooks";
import { listNodes } from "../api/routes.js";
import { usePolled } from "../live/polling.js";
import { instanceName, words } from "../model/format.js";
import { badge } from "./badges.js";
import { html } from "./html.js";
import { showMore } from "./parts.js";

const AT_FIRST = 10;

/**
 * The nodes that lack the version in force, those on which it failed first.
 * @param {{behind: NodeBehind[]}} props
 */
export function BehindList({ behind }) {
  const nodes = new Map(usePolled(listNodes, []).data?.map((node) => [node.id, node]));
  const [limit, setLimit] = useState(AT_FIRST);
  const hidden = behind.length - limit;
  const shown = behind
    .toSorted((one, other) => Number(other.error !== null) - Number(one.error !== null))
    .slice(0, limit);
  return html`
    <ul class="rows">
      ${shown.map((entry) => row(entry, nodes.get(entry.node)))}
    </ul>
    ${hidden > 0 && showMore(`Show more (${hidden} not shown)`, () => setLimit(limit * 4))}
  `;
}

/** @type {(behind: NodeBehind, known: Node | undefined) => import("./html.js").View} */
const row = ({ node, error }, known) => html`
  <li key=${node} class="row instance-row">
    <strong class="main">${node}</strong>
    <div>${error ? badge("bad", words(error.code)) : known && waitingBadge(known)}</div>
    <span class="detail muted">${error && [instanceName(error), error.message].filter(Boolean).join(": ")}</span>
  </li>
`;

/** @param {Node} node */
const waitingBadge = ({ state }) =>
  state === "LOST" || state === "UNKNOWN" ? badge("warning", "Away") : badge("busy", "Updating");
