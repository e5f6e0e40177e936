/** @import { Volume } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { path } from "../api/client.js";
import { moveVolumes } from "../api/operating.js";
import { go } from "../live/address.js";
import { instanceName } from "../model/format.js";
import { ConfirmButton } from "./confirm.js";
import { html, withValue } from "./html.js";

/** @param {{environment: string, volume: Volume}} props */
export function MoveButton({ environment, volume }) {
  const [node, setNode] = useState("");
  return h(ConfirmButton, {
    label: "Move",
    question: `Move ${instanceName(volume)} off ${volume.node}?`,
    consequence: html`<p>It is stopped while all its volumes are copied and verified.</p>
      <label
        >To the node <input name="node" placeholder="Any that has room" value=${node} onInput=${withValue(setNode)}
      /></label>`,
    decline: "Leave it",
    look: "plain",
    act: async (key) => go(path`/deployments/${(await moveVolumes(environment, volume, node.trim(), key)).id}`),
  });
}
