/** @import { Volume } from "../api/shapes" */
/** @import { View } from "./html.js" */
import { useState } from "preact/hooks";
import { bytes, instanceName } from "../model/format.js";
import { stateBadge } from "./badges.js";
import { html } from "./html.js";
import { showMore } from "./parts.js";

const AT_FIRST = 25;

const KINDS = new Map([
  ["_disk", "A VM's disks"],
  ["_stack", "A Heat stack"],
]);

/** @param {Volume} volume */
export const volumeName = (volume) => `${instanceName(volume)}/${volume.name}`;

/**
 * Rows of volumes, the missing ones first.
 * @template {Volume} T
 * @param {{volumes: T[], place?: (volume: T) => View, action?: (volume: T) => View, stateless?: boolean}} props
 */
export function VolumeList({ volumes, place = ({ node }) => `on ${node}`, action, stateless }) {
  const [limit, setLimit] = useState(AT_FIRST);
  const hidden = volumes.length - limit;
  const shown = volumes
    .toSorted((one, other) => Number(other.state === "MISSING") - Number(one.state === "MISSING"))
    .slice(0, limit);
  return html`
    <ul class="rows">
      ${shown.map(
        (volume) => html`
          <li class="row instance-row">
            <div class="main">
              <strong>${volumeName(volume)}</strong>
              <p class="muted clipped">${place(volume)}</p>
            </div>
            <div>${(!stateless || volume.state === "MISSING") && stateBadge(volume.state)}</div>
            <div class="detail cluster">
              ${volume.bytes !== null && html`<span>${bytes(volume.bytes)}</span>`}
              ${volume.setAsideBytes > 0 && html`<span>(${bytes(volume.setAsideBytes)} set aside)</span>`}
              <span class="muted">${KINDS.get(volume.name)}</span>
              ${action?.(volume)}
            </div>
          </li>
        `,
      )}
    </ul>
    ${hidden > 0 && showMore(`Show more (${hidden} not shown)`, () => setLimit(limit * 4))}
  `;
}
