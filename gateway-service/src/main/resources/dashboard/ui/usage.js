import { getUsage } from "../api/operating.js";
import { usePolled } from "../live/polling.js";
import { bytes, instanceName } from "../model/format.js";
import { badge } from "./badges.js";
import { html } from "./html.js";
import { card } from "./parts.js";
import { rows } from "./rows.js";
import { loaded } from "./states.js";

/**
 * Linked nodes measure only while this is shown.
 * @param {{environment: string}} props
 */
export function UsageCards({ environment }) {
  const live = usePolled(() => getUsage(environment), [environment]);
  return loaded(
    live,
    ({ instances, nodes, silentNodes }) => html`
      ${card(
        "Usage",
        rows(
          instances.map((instance) => ({
            title: instanceName(instance),
            below: `on ${instance.node}`,
            state: `${Math.round(100 * instance.cpu)}% CPU`,
            detail: `${bytes(instance.memoryBytes)} of memory`,
          })),
          "No instance has been measured",
        ),
        silentNodes.length > 0 && `Waiting for ${silentNodes.join(", ")}`,
      )}
      ${card(
        "Disks",
        rows(
          nodes.map(({ node, diskBytes, diskFreeBytes }) => ({
            title: node,
            below: `${bytes(diskFreeBytes)} free of ${bytes(diskBytes)}`,
            state: badge(
              diskFreeBytes < diskBytes / 10 ? "bad" : "plain",
              `${Math.round(100 - (100 * diskFreeBytes) / diskBytes)}% full`,
            ),
          })),
          "No node has reported",
        ),
      )}
    `,
  );
}
