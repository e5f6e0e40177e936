/** @import { Environment } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { path } from "../api/client.js";
import { restartWorkload } from "../api/routes.js";
import { go } from "../live/address.js";
import { ConfirmButton } from "./confirm.js";
import { html } from "./html.js";
import { select } from "./parts.js";

/** @param {{environment: Environment}} props */
export function RestartButton({ environment: { name, instances } }) {
  const workloads = [...new Set(instances.map(({ workload }) => workload))];
  const [chosen, choose] = useState("");
  const workload = chosen || workloads[0];
  if (workload === undefined) return null;
  return h(ConfirmButton, {
    label: "Restart",
    question: `Restart ${workload} in ${name}?`,
    consequence: html`<p>A service's instances are replaced a batch at a time. A job is run again.</p>
      ${select(
        "Workload",
        workload,
        workloads.map((each) => [each, each]),
        choose,
      )}`,
    decline: "Not now",
    look: "plain",
    act: async (key) => go(path`/deployments/${(await restartWorkload(name, workload, "", key)).id}`),
  });
}
