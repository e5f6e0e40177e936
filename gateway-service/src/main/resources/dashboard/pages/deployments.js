/** @import { Caller } from "../api/shapes" */
import { useState } from "preact/hooks";
import { listDeployments, listEnvironments } from "../api/routes.js";
import { parameter, setParameter, useTitle } from "../live/address.js";
import { useLoaded, usePolled } from "../live/polling.js";
import { mayDeploy } from "../model/access.js";
import { words } from "../model/format.js";
import { deploymentList } from "../ui/deployment-list.js";
import { html } from "../ui/html.js";
import { pageHeading, select, showMore } from "../ui/parts.js";
import { empty, loaded } from "../ui/states.js";

const AT_A_TIME = 25;

const STATES = ["QUEUED", "RUNNING", "CANCELLING", "SUCCEEDED", "FAILED", "CANCELLED", "SUPERSEDED", "REJECTED"];

/** @param {{caller: Caller}} props */
export function DeploymentsPage({ caller }) {
  useTitle("Deployments");
  const [environment, state] = [parameter("environment"), parameter("state")];
  const [wanted, setWanted] = useState(AT_A_TIME);
  const live = usePolled(() => listDeployments({ environment, state }, wanted), [environment, state, wanted]);
  const known = useLoaded(listEnvironments, []).data ?? [];
  const names = [...new Set([...known.map(({ name }) => name), environment])].filter(Boolean);

  const actions = html`
    ${filter("environment", names, String)} ${filter("state", STATES, words)}
    ${mayDeploy(caller) && html`<a class="button primary" href="/deploy">Deploy a plan</a>`}
  `;
  return html`
    ${pageHeading({ title: "Deployments", actions })}
    ${loaded(
      live,
      ({ items, next }) => html`
        <div class="card">
          ${items.length > 0 ? deploymentList(items) : empty(environment || state ? "No deployment matches" : "No deployments yet")}
          ${next !== null && showMore("Show older ones", () => setWanted(wanted + AT_A_TIME))}
        </div>
      `,
    )}
  `;
}

/**
 * @param {string} name
 * @param {string[]} values
 * @param {(value: string) => string} label
 */
function filter(name, values, label) {
  /** @type {[string, string][]} */
  const options = values.map((value) => [value, label(value)]);
  return select(`Filter by ${name}`, parameter(name), [["", `All ${name}s`], ...options], (value) =>
    setParameter(name, value),
  );
}
