/** @import { Environment } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { path } from "../api/client.js";
import { scale } from "../api/operating.js";
import { go } from "../live/address.js";
import { ConfirmButton } from "./confirm.js";
import { html, withValue } from "./html.js";
import { useWorkloadChoice } from "./workload-choice.js";

/** @param {{environment: Environment}} props */
export function ScaleButton({ environment: { name, instances, scales } }) {
  const services = instances.filter(({ job, stage }) => !job && stage !== "COMPLETED");
  const [workload, choice] = useWorkloadChoice([...services, ...scales]);
  const [replicas, setReplicas] = useState("");
  if (workload === undefined) return null;
  return h(ConfirmButton, {
    label: "Scale",
    question: `Scale a service of ${name}?`,
    consequence: html`<p>Nothing else is touched. It lasts until the plan's own replicas change.</p>
      ${choice}
      <label
        >Replicas <input name="replicas" inputmode="numeric" value=${replicas} onInput=${withValue(setReplicas)}
      /></label>`,
    decline: "Not now",
    look: "plain",
    act: async (key) => go(path`/deployments/${(await scale(name, workload, Number(replicas.trim() || NaN), key)).id}`),
  });
}
