/** @import { Environment } from "../api/shapes" */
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
