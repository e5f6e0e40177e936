/** @import { View } from "./html.js" */
import { h } from "preact";
import { useEffect, useState } from "preact/hooks";
import { path } from "../api/client.js";
import { previewRollback, rollBack } from "../api/routes.js";
import { go } from "../live/address.js";
import { useLoaded } from "../live/polling.js";
import { differencesOf } from "../model/diff.js";
import { jobsNotice, warningNotice } from "./caveats.js";
import { ConfirmButton } from "./confirm.js";
import { differenceList } from "./differences.js";
import { html } from "./html.js";
import { checkbox } from "./parts.js";
import { empty, refusalNotice } from "./states.js";

/**
 * @typedef {object} Target
 * @property {string} environment
 * @property {number} version
 * @property {number} current the version that the dialog compares with. It is refused if another comes first
 * @property {View} comparison of the two plans, shown until the orchestrator has answered the dry run
 */

/** @param {Target} target */
export function RollbackButton(target) {
  const { environment, version, current } = target;
  const [runJobs, setRunJobs] = useState(false);
  return h(ConfirmButton, {
    // A dialog must not outlast the version that it has compared with.
    key: current,
    label: "Roll back",
    question: `Roll ${environment} back to version ${version}?`,
    consequence: h(DryRun, { ...target, runJobs, setRunJobs }),
    decline: "Not now",
    look: "primary",
    // The other choice is another request, which the same key would have refused.
    act: async (key) =>
      go(path`/deployments/${(await rollBack(environment, version, current, runJobs, `${key}-${runJobs}`)).id}`),
  });
}

/** @param {Target & {runJobs: boolean, setRunJobs: (runJobs: boolean) => void}} props */
function DryRun({ environment, version, comparison, runJobs, setRunJobs }) {
  const { data: preview, refusal } = useLoaded(
    () => previewRollback(environment, version, runJobs),
    [environment, version, runJobs],
  );
  // The choice ends with its dialog.
  useEffect(() => () => setRunJobs(false), [setRunJobs]);
  const differences = preview && differencesOf(preview);
  return html`
    <p>
      Its plan is deployed again, as a new version. Data in volumes is not rolled back. Announcements are then held,
      until a newer build comes or someone resumes.
    </p>
    <div class="card" tabindex="0" role="group" aria-label="Changes" aria-busy=${!preview && !refusal}>
      ${!differences ? comparison : differences.length > 0 ? differenceList(differences) : empty("It changes no workload")}
    </div>
    ${refusalNotice(refusal)} ${preview && warningNotice(preview)} ${preview && jobsNotice(preview)}
    ${
      (runJobs || (preview?.skippedJobs.length ?? 0) > 0) &&
      checkbox("runJobs", `Run the jobs of version ${version} again`, runJobs, setRunJobs)
    }
  `;
}
