/** @import { Route } from "../api/shapes" */
import { useState } from "preact/hooks";
import { words } from "../model/format.js";
import { badge } from "./badges.js";
import { html } from "./html.js";
import { addressOf, showMore } from "./parts.js";

const AT_FIRST = 10;

/**
 * Where each node's proxy serves each port, those with an error first.
 * @param {{routes: Route[]}} props
 */
export function RouteList({ routes }) {
  const [limit, setLimit] = useState(AT_FIRST);
  const hidden = routes.length - limit;
  const shown = routes
    .toSorted((one, other) => Number(other.error !== null) - Number(one.error !== null))
    .slice(0, limit);
  return html`
    <ul class="rows">
      ${shown.map(row)}
    </ul>
    ${hidden > 0 && showMore(`Show more (${hidden} not shown)`, () => setLimit(limit * 4))}
  `;
}

/** @param {Route} route */
const row = ({ workload, port, node, address, urls, localOnly, unreachableNodes, error, message }) => html`
  <li key=${`${workload} ${port} ${node}`} class="row instance-row">
    <div class="main"><strong>${workload}</strong> <span class="muted">${port} on ${node}</span></div>
    <div>
      ${error ? badge("bad", words(error.code)) : localOnly ? badge("plain", "For dependents") : (address || urls.length > 0) && badge("good", "Served")}
    </div>
    <div class="detail cluster">
      ${urls.filter((url) => /^https?:\/\//.test(url)).map((url) => html`<a class="mono" href=${url} target="_blank" rel="noreferrer">${url}</a>`)}
      ${urls.length > 0 && address && html`<span class="muted">·</span>`} ${address && addressOf(port, address)}
      <span class="muted"
        >${[error?.message, message, unreachableNodes.length > 0 && `Cannot reach the instances on ${unreachableNodes.join(", ")}`].filter(Boolean).join(". ")}</span
      >
    </div>
  </li>
`;
