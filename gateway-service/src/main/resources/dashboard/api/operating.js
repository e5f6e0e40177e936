/** @import { AuditEntry, Delivery, Deployment, Page, Receiver, Run, Schedule, Usage, Volume } from "./shapes" */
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

/** @type {(environment: string, workload: string, key: string) => Promise<Run>} */
export const startRun = (environment, workload, key) =>
  json(path`/environments/${environment}/runs`, change("POST", key, { workload }));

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
