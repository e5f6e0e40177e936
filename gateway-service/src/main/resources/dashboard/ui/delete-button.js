/** @import { Volume } from "../api/shapes" */
/** @import { Deletion } from "../api/operating.js" */
import { h } from "preact";
import { useEffect, useState } from "preact/hooks";
import { path, Refusal } from "../api/client.js";
import { deleteEnvironment, previewDeletion } from "../api/operating.js";
import { go } from "../live/address.js";
import { useLoaded } from "../live/polling.js";
import { warningNotice } from "./caveats.js";
import { ConfirmButton } from "./confirm.js";
import { html, withValue } from "./html.js";
import { checkbox } from "./parts.js";
import { notice, refusalNotice } from "./states.js";
import { volumeName } from "./volume-list.js";

/** @typedef {Deletion & {typed: string}} Choices */

/** @type {Choices} */
const CAREFUL = { purge: false, abandon: false, typed: "" };

/** @param {{environment: string}} props */
export function DeleteButton({ environment }) {
  const [choices, choose] = useState(CAREFUL);
  const { purge, abandon, typed } = choices;
  return h(ConfirmButton, {
    label: "Delete",
    question: `Delete ${environment}?`,
    consequence: h(DryRun, { environment, choices, choose }),
    decline: "Keep it",
    look: "danger",
    act: async (key) => {
      if (purge && typed.trim() !== environment) throw new Refusal(400, `Type ${environment} to delete its data.`);
      const { id } = await deleteEnvironment(environment, { purge, abandon }, `${key}-${purge}-${abandon}`);
      go(path`/deployments/${id}`);
    },
  });
}

/** @param {{environment: string, choices: Choices, choose: (choices: Choices) => void}} props */
function DryRun({ environment, choices, choose }) {
  const { purge, abandon, typed } = choices;
  const { data: preview, refusal } = useLoaded(
    () => previewDeletion(environment, { purge, abandon }),
    [purge, abandon],
  );
  // The choices end with their dialog.
  useEffect(() => () => choose(CAREFUL), [choose]);
  /** @type {(volumes: Volume[]) => string} */
  const names = (volumes) => volumes.map(volumeName).join(", ");
  return html`
    <p>Everything stops${preview?.removed.length ? `: ${preview.removed.join(", ")}` : ""}.</p>
    ${preview && preview.keptVolumes.length > 0 && html`<p>Kept until a purge: ${names(preview.keptVolumes)}</p>`}
    ${preview && preview.purgedVolumes.length > 0 && notice("bad", `Deleted for good: ${names(preview.purgedVolumes)}`)}
    ${refusalNotice(refusal)} ${preview && warningNotice(preview)}
    ${checkbox("abandon", "Do not wait for lost nodes", abandon, (checked) => choose({ ...choices, abandon: checked }))}
    ${checkbox("purge", "Delete its volumes, disks and stacks too", purge, (checked) => choose({ ...choices, purge: checked }))}
    ${purge && html`<label>Type its name <input name="confirmation" autocapitalize="off" autocomplete="off" value=${typed} onInput=${withValue((text) => choose({ ...choices, typed: text }))} /></label>`}
  `;
}
