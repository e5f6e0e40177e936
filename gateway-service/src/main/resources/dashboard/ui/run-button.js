/** @import { Environment } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { path } from "../api/client.js";
import { startRun } from "../api/operating.js";
import { go } from "../live/address.js";
import { ConfirmButton } from "./confirm.js";
import { html, withValue } from "./html.js";
import { useWorkloadChoice } from "./workload-choice.js";

/**
 * Starts a run, and opens its output.
 * @type {(environment: string, workload: string, command: string[] | undefined, key: string) => Promise<void>}
 */
const runAndWatch = async (environment, workload, command, key) =>
  go(path`/environments/${environment}/runs/${(await startRun(environment, { workload, command }, key)).id}`);

/** @param {{environment: Environment}} props */
export function RunButton({ environment: { name, instances, scales } }) {
  const [workload, choice] = useWorkloadChoice([...instances, ...scales]);
  const [line, setLine] = useState("");
  if (workload === undefined) return null;
  return h(ConfirmButton, {
    label: "Run",
    question: `Run something once in ${name}?`,
    consequence: html`<p>
        A new instance of the workload gives the command to <code>sh -c</code>. Without one, a job runs its own.
      </p>
      ${choice}
      <label
        >Command <input name="command" class="mono" autocapitalize="off" value=${line} onInput=${withValue(setLine)}
      /></label>`,
    decline: "Not now",
    look: "plain",
    act: (key) => runAndWatch(name, workload, line.trim() ? ["sh", "-c", line] : undefined, key),
  });
}

/** @type {(environment: string, workload: string) => import("./html.js").View} */
export const runNowButton = (environment, workload) =>
  h(ConfirmButton, {
    key: workload,
    label: "Run now",
    question: `Run ${workload} now?`,
    consequence: html`<p>Its schedule stays as it is.</p>`,
    decline: "Not now",
    look: "plain",
    act: (key) => runAndWatch(environment, workload, undefined, key),
  });
