/** @import { Caller, Deployment, Environment, Hook, Invite, Node, Page, Preview, Secret, Version, VersionRef, Volume } from "./shapes" */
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

/** @type {(id: string) => Promise<Deployment>} */
export const getDeployment = (id) => json(path`/deployments/${id}`);

/** @param {string} id */
export const cancelDeployment = (id) => request(path`/deployments/${id}/cancel`, { method: "POST" });

/** @type {(environment: string, volume: Volume, key: string) => Promise<Environment>} */
export const abandonVolume = (environment, { workload, replica, name }, key) =>
  json(path`/environments/${environment}/volumes/${workload}/${replica}/${name}/abandon`, {
    method: "POST",
    headers: { "Idempotency-Key": key },
  });

/** @type {(name: string, version: number, runJobs: boolean) => Promise<Preview>} */
export const previewRollback = (name, version, runJobs) =>
  json(path`/environments/${name}/rollback`, {
    method: "POST",
    body: JSON.stringify({ version, runJobs }),
    query: { dryRun: true },
  });

/** @type {(name: string, version: number, baseVersion: number, runJobs: boolean, key: string) => Promise<Deployment>} */
export const rollBack = (name, version, baseVersion, runJobs, key) =>
  json(path`/environments/${name}/rollback`, {
    method: "POST",
    body: JSON.stringify({ version, runJobs }),
    query: { baseVersion, message: `Back to version ${version}` },
    headers: { "Idempotency-Key": key },
  });

/** @type {(name: string, key: string) => Promise<{deployments: {id: string}[]}>} */
export const resume = (name, key) =>
  json(path`/environments/${name}/resume`, { method: "POST", headers: { "Idempotency-Key": key } });

/** @type {(name: string) => Promise<Hook[]>} */
export const listHooks = async (name) => (await list(path`/environments/${name}/hooks`)).items;

/** @type {(name: string, id: string) => Promise<unknown>} */
export const revokeHook = (name, id) => request(path`/environments/${name}/hooks/${id}`, { method: "DELETE" });

/** @type {(invite: {id: string, labels: Record<string, string>, allowProcesses: boolean}) => Promise<Invite>} */
export const createInvite = (invite) => json("/invites", { method: "POST", body: JSON.stringify(invite) });

/** @type {() => Promise<Invite[]>} */
export const listInvites = async () => (await list("/invites")).items;

/** @param {string} id */
export const revokeInvite = (id) => request(path`/invites/${id}`, { method: "DELETE" });

/** @param {string} id */
export const revokeNode = (id) => request(path`/nodes/${id}/credential`, { method: "DELETE" });

/** @type {(environment: string) => Promise<Secret[]>} */
export const listSecrets = async (environment) => (await list(path`/environments/${environment}/secrets`)).items;

/** @type {(environment: string, name: string, value: string) => Promise<Secret>} */
export const setSecret = (environment, name, value) =>
  json(path`/environments/${environment}/secrets/${name}`, { method: "PUT", body: value });

/** @type {(environment: string, name: string, key: string) => Promise<unknown>} */
export const removeSecret = (environment, name, key) =>
  request(path`/environments/${environment}/secrets/${name}`, {
    method: "DELETE",
    headers: { "Idempotency-Key": key },
  });

/** @type {(environment: string, workload: string, message: string, key: string) => Promise<Deployment>} */
export const restartWorkload = (environment, workload, message, key) =>
  json(path`/environments/${environment}/workloads/${workload}/restart`, {
    method: "POST",
    query: { message },
    headers: { "Idempotency-Key": key },
  });

/** @type {(id: string, checkpoint: number, key: string) => Promise<Deployment>} */
export const approveDeployment = (id, checkpoint, key) =>
  json(path`/deployments/${id}/approve`, {
    method: "POST",
    query: { checkpoint },
    headers: { "Idempotency-Key": key },
  });

/** @type {(name: string, from: VersionRef) => Promise<Preview>} */
export const previewPromotion = (name, { environment, version }) =>
  json(path`/environments/${name}/promotions`, {
    method: "POST",
    body: JSON.stringify({ from: environment, version }),
    query: { dryRun: true },
  });

/** @type {(name: string, from: VersionRef, key: string) => Promise<Deployment>} */
export const promote = (name, { environment, version }, key) =>
  json(path`/environments/${name}/promotions`, {
    method: "POST",
    body: JSON.stringify({ from: environment, version }),
    headers: { "Idempotency-Key": key },
  });

/** @type {(name: string, message: string, key: string) => Promise<Environment>} */
export const lock = (name, message, key) =>
  json(path`/environments/${name}/lock`, { method: "PUT", query: { message }, headers: { "Idempotency-Key": key } });

/** @type {(name: string, key: string) => Promise<Environment>} */
export const unlock = (name, key) =>
  json(path`/environments/${name}/lock`, { method: "DELETE", headers: { "Idempotency-Key": key } });
