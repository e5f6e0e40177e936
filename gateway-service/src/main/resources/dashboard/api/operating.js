/** @import { AuditEntry, Delivery, Deployment, Page, Preview, Receiver, Run, Schedule, Token, Usage, Volume } from "./shapes" */
import { json, list, path, request } from "./client.js";

/** @type {(method: string, key: string, body?: object) => {method: string, body?: string, headers: Record<string, string>}} */
const change = (method, key, body) => ({ method, body: JSON.stringify(body), headers: { "Idempotency-Key": key } });

/** @type {(environment: string, workload: string, replicas: number, key: string) => Promise<Deployment>} */
export const scale = (environment, workload, replicas, key) =>
  json(path`/environments/${environment}/workloads/${workload}/scale`, change("PUT", key, { replicas }));

/** @type {(environment: string, volume: Volume, to: string, key: string) => Promise<Deployment>} */
export const moveVolumes = (environment, { workload, replica }, to, key) =>
  json(path`/environments/${environment}/volumes/${workload}/${replica}/move`, {
    ...change("POST", key),
    query: { to },
  });

/** @type {(environment: string, wanted: number) => Promise<Page<Run>>} */
export const listRuns = (environment, wanted) => list(path`/environments/${environment}/runs`, {}, wanted);

/** @type {(environment: string) => Promise<Schedule[]>} */
export const listSchedules = async (environment) => (await list(path`/environments/${environment}/schedules`)).items;

/** @type {(environment: string, what: {workload: string, command?: string[]}, key: string) => Promise<Run>} */
export const startRun = (environment, what, key) =>
  json(path`/environments/${environment}/runs`, change("POST", key, what));

/** @type {(id: string, key: string) => Promise<Run>} */
export const cancelRun = (id, key) => json(path`/runs/${id}/cancel`, change("POST", key));

/** @type {(environment?: string) => Promise<Usage>} */
export const getUsage = (environment) => json("/usage", { query: { environment } });

/** @type {(wanted: number) => Promise<Page<AuditEntry>>} */
export const listAudit = (wanted) => list("/audit", {}, wanted);

/** @type {() => Promise<Receiver[]>} */
export const listReceivers = async () => (await list("/notifications")).items;

/** @type {(url: string, events: string[], key: string) => Promise<Receiver>} */
export const addReceiver = (url, events, key) => json("/notifications", change("POST", key, { url, events }));

/** @param {string} id */
export const removeReceiver = (id) => request(path`/notifications/${id}`, { method: "DELETE" });

/** @type {(id: string, key: string) => Promise<Delivery>} */
export const testReceiver = (id, key) => json(path`/notifications/${id}/test`, change("POST", key));

/** @type {(id: string, wanted: number) => Promise<Page<Delivery>>} */
export const listDeliveries = (id, wanted) => list(path`/notifications/${id}/deliveries`, {}, wanted);

/** @type {(id: string, delivery: string, key: string) => Promise<Delivery>} */
export const resend = (id, delivery, key) =>
  json(path`/notifications/${id}/deliveries/${delivery}/resend`, change("POST", key));

/** @typedef {{purge: boolean, abandon: boolean}} Deletion */

/** @type {(environment: string, how: Deletion) => Promise<Preview>} */
export const previewDeletion = (environment, how) =>
  json(path`/environments/${environment}`, { method: "DELETE", query: { ...how, dryRun: true } });

/** @type {(environment: string, how: Deletion, key: string) => Promise<Deployment>} */
export const deleteEnvironment = (environment, how, key) =>
  json(path`/environments/${environment}`, { ...change("DELETE", key), query: how });

/** @type {(environment: string, volume: Volume, key: string) => Promise<Deployment>} */
export const exportVolume = (environment, { workload, replica, name }, key) =>
  json(path`/environments/${environment}/volumes/${workload}/${replica}/${name}/export`, change("POST", key));

/** @type {(environment: string, volume: Volume, sha256: string, key: string) => Promise<Deployment>} */
export const importVolume = (environment, { workload, replica, name }, sha256, key) =>
  json(
    path`/environments/${environment}/volumes/${workload}/${replica}/${name}/import`,
    change("POST", key, { sha256, replace: true }),
  );

/** @type {(sha256: string, file: Blob) => Promise<unknown>} */
export const uploadBlob = (sha256, file) =>
  request(path`/blobs/sha256:${sha256}`, { method: "PUT", body: file, signal: new AbortController().signal });

/** @param {string} id */
export const drainNode = (id) => request(path`/nodes/${id}/drain`, { method: "PUT" });

/** @param {string} id */
export const undrainNode = (id) => request(path`/nodes/${id}/drain`, { method: "DELETE" });

/** @type {(id: string, abandon: boolean) => Promise<unknown>} */
export const forgetNode = (id, abandon) => request(path`/nodes/${id}`, { method: "DELETE", query: { abandon } });

/** @type {() => Promise<Token[]>} */
export const listTokens = async () => (await list("/tokens")).items;

/** @type {(grant: {subject: string, role: string, environments: string[]}) => Promise<Token>} */
export const createToken = (grant) => json("/tokens", { method: "POST", body: JSON.stringify(grant) });

/** @param {string} id */
export const revokeToken = (id) => request(path`/tokens/${id}`, { method: "DELETE" });
