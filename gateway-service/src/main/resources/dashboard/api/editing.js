/** @import { Deployment, PlanText, Preview, Schema, Session } from "./shapes" */
import { json, path, publicJson, request } from "./client.js";

/** @typedef {{text: string, var: string[], upload: string[]}} Written */
/** @typedef {{message: string, prepare: boolean}} Choices */

/** @type {(method: string, written: Written, more?: object) => import("./client.js").Options} */
const sending = (method, { text, ...query }, more = {}) => ({ method, body: text, query: { ...query, ...more } });

/** @type {() => Promise<Schema>} */
export const getSchema = () => publicJson("/plan.schema.json");

/** @type {(name: string, version: number) => Promise<PlanText>} */
export const getVersionText = (name, version) => json(path`/environments/${name}/versions/${version}/text`);

/** @type {(name: string, written: Written) => Promise<unknown>} */
export const checkPlan = (name, written) => request(path`/environments/${name}/check`, sending("POST", written));

/** @type {(name: string, written: Written, choices: Choices) => Promise<Preview>} */
export const previewFirstPlan = (name, written, choices) =>
  json(path`/environments/${name}/deployments`, sending("POST", written, { ...choices, dryRun: true }));

/** @type {(name: string, written: Written, choices: Choices) => Promise<Deployment>} */
export const deployFirstPlan = (name, written, choices) =>
  json(path`/environments/${name}/deployments`, sending("POST", written, { ...choices, baseVersion: 0 }));

/** @type {(name: string) => Promise<Session>} */
export const openSession = (name) => json(path`/environments/${name}/sessions`, { method: "POST" });

/** @type {(name: string, id: string) => Promise<Session>} */
export const getSession = (name, id) => json(path`/environments/${name}/sessions/${id}`);

/** @type {(name: string, id: string) => Promise<unknown>} */
export const discardSession = (name, id) =>
  request(path`/environments/${name}/sessions/${id}`, { method: "DELETE", keepalive: true });

/** @type {(name: string, id: string, written: Written) => Promise<Session>} */
export const savePlan = (name, id, written) =>
  json(path`/environments/${name}/sessions/${id}/plan`, sending("PUT", written));

/** @type {(name: string, id: string, keep: "mine" | "theirs") => Promise<PlanText>} */
export const getMergedText = (name, id, keep) =>
  json(path`/environments/${name}/sessions/${id}/text`, { query: { keep } });

/** @type {(name: string, id: string, choices: Choices) => Promise<Preview>} */
export const previewSession = (name, id, choices) =>
  json(path`/environments/${name}/sessions/${id}/deploy`, { method: "POST", query: { ...choices, dryRun: true } });

/** @type {(name: string, id: string, choices: Choices) => Promise<Deployment>} */
export const deploySession = (name, id, choices) =>
  json(path`/environments/${name}/sessions/${id}/deploy`, { method: "POST", query: choices });
