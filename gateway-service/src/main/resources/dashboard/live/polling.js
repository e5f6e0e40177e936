/** @import { Live } from "./repeat.js" */
import { useEffect, useState } from "preact/hooks";
import { hanging, now, request, stale } from "../api/client.js";
import { useRepeated } from "./repeat.js";
import { useStore } from "./store.js";

const POLL_MS = 1500;
const PULSE_MS = 3000;
const PULSE_PATIENCE_MS = 6000;

/**
 * Loads when an input changes, and retries while the failure is a passing one.
 * @template T
 * @param {() => Promise<T>} load
 * @param {unknown[]} inputs
 * @param {boolean} again whether to keep loading
 */
export function useLoaded(load, inputs, again = false) {
  const [live, setLive] = useState(/** @type {Live<T>} */ ({}));
  useRepeated(
    async (signal) => {
      const data = await load();
      if (!signal.aborted) setLive({ data });
      return again;
    },
    (refusal) => setLive(({ data }) => ({ data: refusal.passing ? data : undefined, refusal })),
    POLL_MS,
    inputs,
  );
  return live;
}

/** @type {<T>(load: () => Promise<T>, inputs: unknown[]) => Live<T>} */
export const usePolled = (load, inputs) => useLoaded(load, inputs, true);

/** Whether Kafka is away, and whether the gateway hangs. An open stream only falls silent, so this asks by itself. */
export function usePulse() {
  async function ask() {
    const signal = AbortSignal.timeout(PULSE_PATIENCE_MS);
    // The page reports every other failure.
    await request("/nodes", { query: { limit: 1 }, signal })
      .then((response) => response.text())
      .catch(() => {});
    hanging.set(signal.aborted);
    return true;
  }
  useRepeated(ask, () => {}, PULSE_MS, []);
  return { isStale: useStore(stale), hangs: useStore(hanging) };
}

/**
 * The gateway's time, which stands still unless it is ticking.
 * @param {boolean} ticking
 */
export function useClock(ticking) {
  const [time, setTime] = useState(now);
  useEffect(() => {
    if (!ticking) return undefined;
    const timer = setInterval(() => setTime(now()), 250);
    return () => clearInterval(timer);
  }, [ticking]);
  return time;
}
