/** @import { Volume } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { drainNode, forgetNode, undrainNode } from "../api/operating.js";
import { revokeNode } from "../api/routes.js";
import { ConfirmButton } from "./confirm.js";
import { html } from "./html.js";
import { checkbox } from "./parts.js";
import { volumeName } from "./volume-list.js";

/** @param {{id: string, state: string, linked: boolean, volumes: (Volume & {environment: string})[]}} props */
export function NodeActions({ id, state, linked, volumes }) {
  const [abandon, setAbandon] = useState(false);
  const names = volumes.map((volume) => `${volume.environment}/${volumeName(volume)}`).join(", ");
  const forget = h(ConfirmButton, {
    key: "forget",
    label: "Forget",
    question: `Forget ${id}?`,
    consequence: html`<p>Nothing waits for it any more.</p>
      ${names && checkbox("abandon", `Give up its volumes, so that they start empty elsewhere: ${names}`, abandon, setAbandon)}`,
    decline: "Keep waiting",
    look: "danger",
    act: () => forgetNode(id, abandon),
  });
  return html`${state === "LOST" ? forget : state === "DRAINING" ? undrainButton(id) : drainButton(id)}
  ${linked && revokeButton(id)}`;
}

/** @param {string} id */
const drainButton = (id) =>
  h(ConfirmButton, {
    key: "drain",
    label: "Drain",
    question: `Drain ${id}?`,
    consequence: html`<p>
      It gets nothing new, and what can run elsewhere moves. Replicas with volumes stay until you move them.
    </p>`,
    decline: "Not now",
    look: "plain",
    act: () => drainNode(id),
  });

/** @param {string} id */
const undrainButton = (id) =>
  h(ConfirmButton, {
    key: "undrain",
    label: "Stop draining",
    question: `Let ${id} take instances again?`,
    consequence: html`<p>What has moved away stays where it is.</p>`,
    decline: "Not now",
    look: "plain",
    act: () => undrainNode(id),
  });

/** @param {string} id */
const revokeButton = (id) =>
  h(ConfirmButton, {
    label: "Revoke",
    question: `Revoke the key of ${id}?`,
    consequence: html`<p>
      It is cut off from gateways, blobs and peers within seconds, and needs a new invite to come back. What runs there
      goes on running, with the secrets that it has.
    </p>`,
    decline: "Keep it",
    look: "danger",
    act: () => revokeNode(id),
  });
