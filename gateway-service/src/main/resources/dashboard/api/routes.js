/** @import { Caller, Deployment, Environment, Hook, Node, Page, Preview, Version, Volume } from "./shapes" */
import { json, list, path, request } from "./client.js";

/** @type {() => Promise<Caller>} */
export const whoAmI = () => json("/whoami");

/** @type {() => Promise<Environment[]>} */
export const listEnvironments = async () => (await list("/environments")).items;

/** @type {(name: string) => Promise<Environment>} */
export const getEnvironment = (name) => json(path`/environments/${name}`);

/** @type {() => Promise<Node[]>} */
export const listNodes = async () => (await list("/nodes")).items;

/** @type {(filter: {environment?: string, state?: string}, wanted: number) => Promise<Page<Deployment>>} */
export const listDeployments = (filter, wanted) => list("/deployments", filter, wanted);

/** @type {(name: string) => Promise<Version[]>} */
export const listVersions = async (name) => (await list(path`/environments/${name}/versions`)).items;

/** @type {(name: string, version: string) => Promise<Version>} */
export const getVersion = (name, version) => json(path`/environments/${name}/versions/${version}`);

/** @param {string} id */
export const cancelDeployment = (id) => request(path`/deployments/${id}/cancel`, { method: "POST" });

/** @type {(name: string, plan: string) => Promise<Preview>} */
export const previewPlan = (name, plan) =>
  json(path`/environments/${name}/deployments`, { method: "POST", body: plan, query: { dryRun: true } });

/** @type {(name: string, plan: string, query: {message: string, baseVersion?: number}, key: string) => Promise<Deployment>} */
export const deployPlan = (name, plan, query, key) =>
  json(path`/environments/${name}/deployments`, {
    method: "POST",
    body: plan,
    query,
    headers: { "Idempotency-Key": key },
  });

/** @type {(environment: string, volume: Volume, key: string) => Promise<Environment>} */
export const abandonVolume = (environment, { workload, replica, name }, key) =>
  json(path`/environments/${environment}/volumes/${workload}/${replica}/${name}/abandon`, {
    method: "POST",
    headers: { "Idempotency-Key": key },
  });

/** @type {(name: string, version: number, key: string) => Promise<Deployment>} */
export const rollBack = (name, version, key) =>
  json(path`/environments/${name}/rollback`, {
    method: "POST",
    body: JSON.stringify({ version }),
    query: { message: `Back to version ${version}` },
    headers: { "Idempotency-Key": key },
  });

/** @type {(name: string) => Promise<Hook[]>} */
export const listHooks = async (name) => (await list(path`/environments/${name}/hooks`)).items;

/** @type {(name: string, id: string) => Promise<unknown>} */
export const revokeHook = (name, id) => request(path`/environments/${name}/hooks/${id}`, { method: "DELETE" });
