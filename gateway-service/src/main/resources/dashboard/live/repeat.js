import { useEffect } from "preact/hooks";
import { hanging, Refusal } from "../api/client.js";
import { Store, useStore } from "./store.js";

/**
 * What is known, and why it may be out of date. It is loading while it has neither.
 * @template T
 * @typedef {{data?: T, refusal?: Refusal}} Live
 */

const RETRY_MS = 2000;

const visible = new Store(!document.hidden);
document.addEventListener("visibilitychange", () => visible.set(!document.hidden));

/**
 * Runs an attempt again and again, until it says that it is finished or fails for good. It rests while the tab is
 * hidden: a browser has six HTTP/1.1 connections to a host, and a few tabs' streams would use them all. It starts over
 * when the gateway hangs or stops hanging, since a proxy may have another.
 * @param {(signal: AbortSignal) => Promise<boolean>} attempt resolves to whether to go on
 * @param {(refusal: Refusal) => void} onFailure
 * @param {number} pauseMs
 * @param {unknown[]} inputs it starts over when one of them changes
 */
export function useRepeated(attempt, onFailure, pauseMs, inputs) {
  const shown = useStore(visible);
  const hangs = useStore(hanging);
  useEffect(() => {
    if (!shown) return undefined;
    const stop = new AbortController();
    const run = async () => {
      let pause = pauseMs;
      try {
        if (stop.signal.aborted || !(await attempt(stop.signal))) return;
      } catch (failure) {
        if (stop.signal.aborted) return;
        const refusal = Refusal.from(failure);
        onFailure(refusal);
        // What is not there may be about to be made.
        if (!refusal.passing && refusal.status !== 404) return;
        pause = RETRY_MS;
      }
      setTimeout(run, pause);
    };
    void run();
    return () => stop.abort();
  }, [shown, hangs, ...inputs]);
}
