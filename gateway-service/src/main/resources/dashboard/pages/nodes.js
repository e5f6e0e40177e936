/** @import { Caller, Instance, Node, Volume } from "../api/shapes" */
import { h } from "preact";
import { listEnvironments, listNodes } from "../api/routes.js";
import { useTitle } from "../live/address.js";
import { usePolled } from "../live/polling.js";
import { isAdminOfAll } from "../model/access.js";
import { bytes, counted } from "../model/format.js";
import { trackKey } from "../model/stages.js";
import { badge, labelTags, stateBadge, tag } from "../ui/badges.js";
import { html } from "../ui/html.js";
import { InstanceList, instanceRow } from "../ui/instance-list.js";
import { InviteButton } from "../ui/invite-dialog.js";
import { InviteList } from "../ui/invite-list.js";
import { NodeActions } from "../ui/node-actions.js";
import { environmentLink, pageHeading, timeAgo } from "../ui/parts.js";
import { empty, loaded, notice } from "../ui/states.js";
import { VolumeList } from "../ui/volume-list.js";

/** @typedef {Instance & {environment: string, siblings: Instance[]}} Placed */
/** @typedef {Volume & {environment: string}} Stored */

/** @param {{caller: Caller}} props */
export function NodesPage({ caller }) {
  useTitle("Nodes");
  const live = usePolled(() => Promise.all([listNodes(), listEnvironments()]), []);
  const online = live.data?.[0].filter((node) => node.state === "ONLINE").length;
  const manages = isAdminOfAll(caller);
  return html`
    ${pageHeading({
      title: "Nodes",
      below: live.data && `${online} of ${counted(live.data[0].length, "node")} online`,
      actions: manages && h(InviteButton, {}),
    })}
    ${manages && h(InviteList, {})}
    ${loaded(live, ([nodes, environments]) => {
      if (nodes.length === 0)
        return html`<div class="card">
          ${empty("No node has registered", html`Start one with <code>slipway node</code>`)}
        </div>`;
      const placed = environments
        .flatMap(({ name, instances }) =>
          instances.map((instance) => ({ ...instance, environment: name, siblings: instances })),
        )
        .filter((instance) => instance.stage !== "COMPLETED");
      const stored = environments.flatMap(({ name, volumes }) =>
        volumes.map((volume) => ({ ...volume, environment: name })),
      );
      return nodes.map((node) =>
        nodeCard(
          node,
          placed.filter((instance) => instance.node === node.id),
          stored.filter((volume) => volume.node === node.id),
          manages,
        ),
      );
    })}
  `;
}

/**
 * @param {Node} node
 * @param {Placed[]} instances
 * @param {Stored[]} volumes
 * @param {boolean} manages
 */
function nodeCard(
  { id, state, labels, types, unavailableTypes, capacity, allocated, lastSeenAt, warning, address, credential },
  instances,
  volumes,
  manages,
) {
  const revoked = credential === "REVOKED";
  const linked = Boolean(credential) && !revoked;
  const cannot = Object.entries(unavailableTypes);
  return html`
    <section key=${id} class="card" aria-label="Node ${id}">
      <header>
        <div class="cluster">
          <h2>${id}</h2>
          ${stateBadge(state)} ${linked && badge("plain", "Linked")} ${revoked && badge("bad", "Revoked")}
          ${labelTags(labels)}
        </div>
        <div class="cluster">
          <span class="muted"
            >${address && html`<span class="mono">${address}</span> · `} Seen ${timeAgo(lastSeenAt)}</span
          >
          ${manages && h(NodeActions, { id, state, linked, volumes })}
        </div>
      </header>
      <div class="facts">
        ${gauge("CPU reserved", allocated.cpu, capacity.cpu, `${Number(allocated.cpu.toFixed(2))} of ${counted(capacity.cpu, "core")}`)}
        ${gauge("Memory reserved", allocated.memory, capacity.memory, `${bytes(allocated.memory)} of ${bytes(capacity.memory)}`)}
        <div>
          <p class="muted">Can run</p>
          <p class="cluster">${types.length > 0 ? types.map(tag) : "nothing"}</p>
        </div>
        ${
          cannot.length > 0 &&
          html`<details class="muted">
            <summary>Why not ${cannot.map(([type]) => type).join(" or ")}?</summary>
            ${cannot.map(([type, reason]) => html`<p><strong>${type}:</strong> ${reason}</p>`)}
          </details>`
        }
        ${revoked && notice("bad", "Its key has been revoked, so it is cut off. It needs a new invite to come back.")}
        ${warning && notice("warning", warning)}
      </div>
      ${
        instances.length > 0
          ? h(/** @type {typeof InstanceList<Placed>} */ (InstanceList), { instances, row })
          : html`<p class="row muted">Nothing runs here in the environments that you can see.</p>`
      }
      ${
        volumes.length > 0 &&
        html`<details>
          <summary class="row">${counted(volumes.length, "volume")}</summary>
          ${h(/** @type {typeof VolumeList<Stored>} */ (VolumeList), { volumes, place: ({ environment }) => html`in ${environmentLink(environment)}` })}
        </details>`
      }
    </section>
  `;
}

/** @param {Placed} instance */
const row = (instance) =>
  instanceRow(instance, instance.siblings, html`in ${environmentLink(instance.environment)}`, {
    key: `${instance.environment}/${trackKey(instance)}`,
  });

/** @type {(label: string, used: number, total: number, text: string) => import("../ui/html.js").View} */
function gauge(label, used, total, text) {
  const percent = total > 0 ? Math.min(100, (100 * used) / total) : 0;
  return html`
    <div>
      <p class="spread"><span class="muted">${label}</span> ${text}</p>
      <div
        class="bar ${percent > 90 ? "warning" : "busy"}"
        role="meter"
        aria-label=${label}
        aria-valuenow=${Math.round(percent)}
        aria-valuetext=${text}
      >
        <div style=${{ width: `${percent}%` }}></div>
      </div>
    </div>
  `;
}
