/** @import { Environment } from "../api/shapes" */

/** In the order in which environments are listed. */
export const CONDITIONS = /** @type {const} */ (["problem", "changing", "fine", "deleted"]);

/** @type {(environment: Environment) => (typeof CONDITIONS)[number]} */
export function conditionOf({ status, health }) {
  if (status === "DELETED") return "deleted";
  if (status.endsWith("_FAILURE") || ["DOWN", "DEGRADED", "UNKNOWN"].includes(health)) return "problem";
  return status === "DEPLOYING" || status === "DELETING" ? "changing" : "fine";
}

/** @type {(one: Environment, other: Environment) => number} */
export const problemsFirst = (one, other) =>
  CONDITIONS.indexOf(conditionOf(one)) - CONDITIONS.indexOf(conditionOf(other)) ||
  Number(other.health === "DOWN") - Number(one.health === "DOWN");
