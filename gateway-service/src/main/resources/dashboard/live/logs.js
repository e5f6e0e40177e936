/** @import { LogLine } from "../api/shapes" */
/** @import { Live } from "./repeat.js" */
import { useRef, useState } from "preact/hooks";
import { readLines } from "../api/lines.js";
import { useRepeated } from "./repeat.js";

/** How many are kept while following, and how many older ones come at a time. */
const PAGE = 1000;
const MOST_LINES = 10_000;

/** Three heartbeats. */
const SILENCE_MS = 45_000;

/** @typedef {LogLine & {afterGap?: boolean}} Line */
/** @typedef {{lines: Line[], hasOlder: boolean, ended: boolean}} Log */

/**
 * Follows a log. After a break or a rest it goes on behind the last line that it has, so it skips none unmarked.
 * @param {string} route
 * @param {{workload: string, search: string}} filter it must not change
 * @param {boolean} resting
 */
export function useLogs(route, filter, resting) {
  const [live, setLive] = useState(/** @type {Live<Log>} */ ({}));
  const log = useRef(/** @type {Log} */ ({ lines: [], hasOlder: false, ended: false })).current;

  /** @type {(query: object, signal: AbortSignal) => AsyncGenerator<string[]>} */
  const read = (query, signal) =>
    readLines(route, { query: { ...filter, format: "json", ...query }, signal }, SILENCE_MS);

  /** @param {AbortSignal} signal */
  async function follow(signal) {
    if (resting || log.ended) return false;
    const last = log.lines.at(-1);
    const from = last ? { after: last.position } : { tail: PAGE };
    let afterGap = false;
    for await (const texts of read({ follow: true, heartbeat: true, ...from }, signal)) {
      const lines = [...log.lines];
      for (const item of texts.filter(Boolean).map((text) => JSON.parse(text))) {
        log.ended ||= item.end === true;
        if (item.position) lines.push({ ...item, afterGap });
        afterGap = item.gap === true;
      }
      log.hasOlder ||= lines.length >= PAGE;
      log.lines = lines.slice(-Math.max(PAGE, log.lines.length));
      setLive({ data: { ...log } });
    }
    return !log.ended;
  }

  async function loadOlder() {
    const first = log.lines[0];
    /** @type {Line[]} */
    const older = [];
    for await (const texts of read({ before: first?.position, tail: PAGE }, new AbortController().signal)) {
      older.push(...texts.map((text) => JSON.parse(text)).filter((item) => item.position));
    }
    if (first !== log.lines[0]) return;
    log.hasOlder = older.length === PAGE;
    log.ended &&= older.length + log.lines.length <= MOST_LINES;
    log.lines = [...older, ...log.lines].slice(0, MOST_LINES);
    setLive({ data: { ...log } });
  }

  useRepeated(follow, (refusal) => setLive(({ data }) => ({ data, refusal })), 1000, [route, resting]);
  return { ...live, loadOlder };
}
