/** @import { LastExit, Progress } from "../api/shapes" */

/** @param {number} count */
export function bytes(count) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  let value = count;
  let unit = 0;
  for (; value >= 1023.5 && unit < units.length - 1; unit++) value /= 1024;
  return `${value.toFixed(unit === 0 || value >= 99.95 ? 0 : 1)} ${units[unit]}`;
}

/** @param {import("../api/shapes").Saving} delta */
export const saving = (delta) => `${bytes(delta.bytes)} of ${bytes(delta.wholeBytes)}`;

/** @param {number} ms */
export function duration(ms) {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))} ms`;
  return ms < 9950 ? `${(ms / 1000).toFixed(1)} s` : wholeSeconds(Math.round(ms / 1000));
}

/** @param {number} seconds */
function wholeSeconds(seconds) {
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {number} ms */
export function ago(ms) {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return ms < 10_000 ? "just now" : `${Math.floor(ms / 1000)} s ago`;
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

const TIME_OF_DAY = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

/** @param {string} time */
export const timeOfDay = (time) => (Number.isNaN(Date.parse(time)) ? "" : TIME_OF_DAY.format(new Date(time)));

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "full" });

/** @param {string} time */
export const day = (time) => (Number.isNaN(Date.parse(time)) ? "" : DAY.format(new Date(time)));

/** @param {string} time */
export const dateAndTime = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Progress} progress */
export function transfer({ bytes: done, totalBytes, bytesPerSecond, etaSeconds }) {
  return [
    totalBytes === null ? bytes(done) : `${bytes(done)} of ${bytes(totalBytes)}`,
    `${bytes(bytesPerSecond)}/s`,
    ...(etaSeconds === null ? [] : [`${wholeSeconds(etaSeconds)} left`]),
  ].join(" · ");
}

/** @param {Omit<LastExit, "at">} exit */
export function exitCause({ reason, code, signal }) {
  if (reason === "OUT_OF_MEMORY") return "out of memory";
  if (reason === "VANISHED") return "found gone";
  if (signal !== null) return `killed by ${signal}`;
  return code === null ? "exited" : `exited with ${code}`;
}

/**
 * `HEALTH_CHECKING` becomes `Health checking`.
 * @param {string} symbol
 */
export const words = (symbol) => symbol.charAt(0) + symbol.slice(1).toLowerCase().replaceAll("_", " ");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {{workload: string | null, replica: number | null}} instance */
export const instanceName = ({ workload, replica }) => (workload ?? "") + (replica === null ? "" : `/${replica}`);
