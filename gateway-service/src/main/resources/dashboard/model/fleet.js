/** @import { Environment, Node } from "../api/shapes" */
import { counted } from "./format.js";

/**
 * Such as "47 of 50 nodes on version 12", or only the version where there is no fleet to speak of.
 * @param {Environment} environment
 */
export function versionSummary({ version, instances, behind }) {
  if (version === 0) return "";
  const nodes = new Set([...instances, ...behind].flatMap(({ node }) => node ?? [])).size;
  return nodes < 2 && behind.length === 0
    ? `Version ${version}`
    : `${nodes - behind.length} of ${counted(nodes, "node")} on version ${version}`;
}

/** @typedef {{environment: string, versions: number[], behind: boolean, error: string | undefined}} Holding */

/**
 * Each node with the versions that it runs. Those that are behind or lost come first.
 * @param {Node[]} nodes
 * @param {Environment[]} environments
 */
export function fleetOf(nodes, environments) {
  const holdings = new Map(nodes.map(({ id }) => [id, /** @type {Holding[]} */ ([])]));
  for (const { name, instances, behind } of environments) {
    /** @type {(node: string | null) => Holding} */
    const on = (node) => {
      const all = holdings.get(node ?? "") ?? [];
      const last = all.at(-1);
      if (last?.environment === name) return last;
      const holding = { environment: name, versions: [], behind: false, error: undefined };
      all.push(holding);
      return holding;
    };
    for (const { node, version, stage } of instances) {
      const { versions } = on(node);
      if (version !== null && stage === "RUNNING" && !versions.includes(version)) versions.push(version);
    }
    for (const { node, error } of behind) Object.assign(on(node), { behind: true, error: error?.message });
  }
  return nodes
    .map((node) => {
      const runs = holdings.get(node.id) ?? [];
      return { node, runs, needsALook: node.state === "LOST" || runs.some((holding) => holding.behind) };
    })
    .sort((one, other) => Number(other.needsALook) - Number(one.needsALook));
}
