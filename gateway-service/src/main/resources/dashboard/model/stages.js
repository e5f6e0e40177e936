/** @import { Instance, StageEvent } from "../api/shapes" */
import { words } from "./format.js";

/**
 * @typedef {{stage: string, start: number, end: number}} Span
 * @typedef {{key: string, workload: string, replica: number, spans: Span[]}} Track
 * @typedef {{stage: string, state: "done" | "current" | "ahead" | "failed" | "halted", ms?: number}} Step
 */

const AT_REST = ["RUNNING", "COMPLETED", "STOPPED", "FAILED"];

/** @param {string} stage */
export const isAtRest = (stage) => AT_REST.includes(stage);

/**
 * A job does its work in the stage STARTING.
 * @type {(stage: string, job: boolean) => string}
 */
export const stageName = (stage, job) => (job && stage === "STARTING" ? "Running" : words(stage));

/** @param {Instance | StageEvent} of */
export const trackKey = (of) => `${of.workload}/${of.replica}/${of.generation}`;

/**
 * Turns events into the stages that each instance went through. A stage at rest has no length: time spent up and
 * running is not time that the deployment took. The exception is a job, whose work is to run.
 * Reports may come late, so lengths are by the node's clock. The report that came soonest sets that beside ours.
 * @param {StageEvent[]} events
 * @param {number} until when stages that are still going on end
 */
export function tracksOf(events, until) {
  /** @type {Map<string, Track>} */
  const tracks = new Map();
  /** @type {Map<string | null, number>} */
  const offsets = new Map();
  for (const { node, time, nodeTime } of events) {
    if (nodeTime) offsets.set(node, Math.min(offsets.get(node) ?? Infinity, Date.parse(time) - Date.parse(nodeTime)));
  }
  for (const event of events) {
    const { workload, replica, stage } = event;
    if (workload === null || replica === null || stage === null) continue;
    const key = trackKey(event);
    const track = tracks.get(key) ?? { key, workload, replica, spans: [] };
    tracks.set(key, track);
    const last = track.spans.at(-1);
    const told = event.nodeTime ? Date.parse(event.nodeTime) + (offsets.get(event.node) ?? 0) : Date.parse(event.time);
    const time = Math.max(told, last?.start ?? told);
    if (last?.stage === stage) continue;
    if (last && (!isAtRest(last.stage) || stage === "COMPLETED")) last.end = time;
    track.spans.push({ stage, start: time, end: isAtRest(stage) ? time : Math.max(time, until) });
  }
  return tracks;
}

/**
 * @param {Instance} instance
 * @param {Span[]} spans
 * @param {boolean} ended whether its deployment is over, so that nothing more will happen
 * @returns {Step[]}
 */
export function stepsOf({ stage, role, job }, spans, ended) {
  const stopping = stage === "STOPPING" || stage === "STOPPED";
  const broke = spans.findIndex((span) => span.stage === "FAILED");
  /** @type {Step[]} */
  const steps = (broke < 0 ? spans : spans.slice(0, broke)).map((span) => ({
    stage: span.stage,
    state: "done",
    ms: span.end > span.start ? span.end - span.start : undefined,
  }));

  if (stage === "FAILED") {
    const last = steps.findLast((step) => !step.stage.startsWith("STOPP"));
    return last ? [...steps.slice(0, steps.indexOf(last)), { ...last, state: "failed" }] : [{ stage, state: "failed" }];
  }
  const current = steps.at(-1)?.stage === stage ? steps.pop() : undefined;
  steps.push({ stage, state: isAtRest(stage) ? "done" : ended ? "halted" : "current", ms: current?.ms });

  const cutShort = steps[steps.findIndex((step) => step.stage.startsWith("STOPP")) - 1];
  if (cutShort && !isAtRest(cutShort.stage)) cutShort.state = "halted";

  if (ended || stopping || isAtRest(stage) || role === "REMOVED") return steps;
  // Other stages depend on the artifact and the driver, so they are shown only once they happen.
  const ahead = ["STARTING", job ? "COMPLETED" : "RUNNING"].slice(
    stage === "STARTING" || stage === "HEALTH_CHECKING" ? 1 : 0,
  );
  return [...steps, ...ahead.map((next) => /** @type {Step} */ ({ stage: next, state: "ahead" }))];
}

/**
 * For each stage, how long at least one instance was in it. The longest comes first.
 * @param {Span[]} spans
 */
export function timeByStage(spans) {
  /** @type {Map<string, {stage: string, ms: number, reached: number}>} */
  const totals = new Map();
  for (const { stage, start, end } of spans.toSorted((one, other) => one.start - other.start)) {
    const { ms, reached } = totals.get(stage) ?? { ms: 0, reached: start };
    totals.set(stage, { stage, ms: ms + Math.max(0, end - Math.max(start, reached)), reached: Math.max(end, reached) });
  }
  return [...totals.values()]
    .filter(({ ms }) => ms > 0)
    .map(({ stage, ms }) => ({ stage, ms }))
    .sort((one, other) => other.ms - one.ms);
}
