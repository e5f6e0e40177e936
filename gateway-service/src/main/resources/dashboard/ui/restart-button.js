/** @import { Environment } from "../api/shapes" */
import { h } from "preact";
import { path } from "../api/client.js";
import { restartWorkload } from "../api/routes.js";
import { go } from "../live/address.js";
import { ConfirmButton } from "./confirm.js";
import { html } from "./html.js";
import { useWorkloadChoice } from "./workload-choice.js";

/** @param {{environment: Environment}} props */
export function RestartButton({ environment: { name, instances } }) {
  const [workload, choice] = useWorkloadChoice(instances);
  if (workload === undefined) return null;
  return h(ConfirmButton, {
    label: "Restart",
    question: `Restart ${workload} in ${name}?`,
    consequence: html`<p>A service's instances are replaced a batch at a time. A job is run again.</p>
      ${choice}`,
    decline: "Not now",
    look: "plain",
    act: async (key) => go(path`/deployments/${(await restartWorkload(name, workload, "", key)).id}`),
  });
}
