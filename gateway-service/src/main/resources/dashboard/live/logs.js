/** @import { Live } from "./repeat.js" */
/** @import { LogLine } from "../model/log-line.js" */
import { useState } from "preact/hooks";
import { readLines } from "../api/lines.js";
import { parseLogLine } from "../model/log-line.js";
import { useRepeated } from "./repeat.js";

export const KEPT_LINES = 1000;

/** Three heartbeats. */
const SILENCE_MS = 45_000;

/** A stream also ends when its gateway stops. One that ends as soon as it has opened has nothing more to come. */
const PROMPT_END_MS = 5000;

/**
 * Follows the last lines of a log. Each connection starts with the whole tail, so a break leaves no gap.
 * @param {string} route
 * @param {string} workload empty for all
 * @param {boolean} mayEnd
 */
export function useLogs(route, workload, mayEnd) {
  const [live, setLive] = useState(/** @type {Live<{lines: LogLine[], ended: boolean}>} */ ({}));

  /** @param {AbortSignal} signal */
  async function follow(signal) {
    const opened = performance.now();
    const query = { follow: true, heartbeat: true, tail: KEPT_LINES, workload };
    /** @type {LogLine[]} */
    let lines = [];
    let count = 0;
    for await (const texts of readLines(route, { query, signal }, SILENCE_MS)) {
      const printed = texts.filter((text) => text !== "");
      const fresh = [...lines, ...printed.map((text) => parseLogLine(text, count++))].slice(-KEPT_LINES);
      lines = fresh;
      setLive(({ data }) => ({ data: { lines: fresh.length > 0 ? fresh : (data?.lines ?? []), ended: false } }));
    }
    const ended = mayEnd && performance.now() - opened < PROMPT_END_MS;
    setLive({ data: { lines, ended } });
    return !ended;
  }

  useRepeated(follow, (refusal) => setLive(({ data }) => ({ data, refusal })), 1000, [route, workload, mayEnd]);
  return live;
}
