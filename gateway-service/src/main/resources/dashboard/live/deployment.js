/** @import { Deployment, StageEvent } from "../api/shapes" */
/** @import { Live } from "./repeat.js" */
import { useRef, useState } from "preact/hooks";
import { path } from "../api/client.js";
import { readLines } from "../api/lines.js";
import { eventParser } from "../model/sse.js";
import { useRepeated } from "./repeat.js";

/** Three heartbeats. */
const SILENCE_MS = 45_000;

/**
 * Follows a deployment to its end. After a break it resumes behind the last event that it has.
 * @param {string} id
 */
export function useDeployment(id) {
  const [live, setLive] = useState(/** @type {Live<{deployment: Deployment, events: StageEvent[]}>} */ ({}));
  const seen = useRef(/** @type {{deployment?: Deployment, events: StageEvent[]}} */ ({ events: [] })).current;

  /** @param {AbortSignal} signal */
  async function follow(signal) {
    /** @type {Record<string, string>} */
    const headers = { Accept: "text/event-stream" };
    const last = seen.events.at(-1);
    if (last) headers["Last-Event-ID"] = String(last.sequence);

    const parse = eventParser();
    for await (const lines of readLines(path`/deployments/${id}/events`, { headers, signal }, SILENCE_MS)) {
      for (const { name, data } of parse(lines)) {
        if (name === "stage") seen.events.push(JSON.parse(data));
        if (name === "status") seen.deployment = newer(seen.deployment, JSON.parse(data));
      }
      if (seen.deployment) setLive({ data: { deployment: seen.deployment, events: [...seen.events] } });
    }
    return !seen.deployment?.finishedAt;
  }

  useRepeated(
    follow,
    (refusal) => setLive(({ data }) => ({ data: refusal.passing ? data : undefined, refusal })),
    500,
    [id],
  );
  return live;
}

/**
 * A gateway that has lost Kafka may be behind the one that was asked before.
 * @param {Deployment | undefined} known
 * @param {Deployment} received
 */
const newer = (known, received) => (known && known.revision > received.revision ? known : received);
