/** @import { View } from "./html.js" */
import { useState } from "preact/hooks";
import { select } from "./parts.js";

/**
 * A choice among the workloads that these name, at first the first of them.
 * @param {{workload: string}[]} candidates
 * @returns {[workload: string | undefined, field: View]}
 */
export function useWorkloadChoice(candidates) {
  const names = [...new Set(candidates.map(({ workload }) => workload))];
  const [chosen, choose] = useState("");
  const workload = chosen || names[0];
  /** @type {[string, string][]} */
  const options = names.map((name) => [name, name]);
  return [workload, select("Workload", workload ?? "", options, choose)];
}
