/** @import { Caller } from "../api/shapes" */

/**
 * Decides only which controls are offered; the gateway has the last word. A caller is never shown an environment
 * outside their patterns, so the role is enough.
 * @param {Caller} caller
 */
export const mayDeploy = (caller) => caller.role === "deploy" || caller.role === "admin";

/**
 * Nodes and tokens belong to no environment, so only an admin of all environments manages them.
 * @param {Caller} caller
 */
export const isAdminOfAll = (caller) => caller.role === "admin" && caller.environments.includes("*");
