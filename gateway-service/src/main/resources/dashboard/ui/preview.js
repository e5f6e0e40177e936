/** @import { Preview } from "../api/shapes" */
import { differencesOf } from "../model/diff.js";
import { badge } from "./badges.js";
import { checkpointList, deltaList, warningNotice } from "./caveats.js";
import { differenceList } from "./differences.js";
import { html } from "./html.js";
import { card } from "./parts.js";
import { empty } from "./states.js";
import { volumeName } from "./volume-list.js";

/**
 * @param {Preview} preview
 * @param {boolean} current an old one stays, so that the editor does not jump at the first key
 */
export function previewCard(preview, current) {
  const differences = differencesOf(preview);
  /** @type {(label: string, names: string[]) => import("./html.js").View} */
  const footnote = (label, names) => names.length > 0 && html`<p class="row muted">${label}: ${names.join(", ")}</p>`;
  return card(
    "Preview",
    html`
      ${preview.warnings.length > 0 && html`<div class="padded">${warningNotice(preview)}</div>`}
      ${differences.length > 0 ? differenceList(differences) : empty("The plan changes no workload")}
      ${deltaList(preview)} ${checkpointList(preview)}
      ${footnote("Changed only if their source has new content", preview.unresolved)}
      ${footnote("Unchanged", preview.unchanged)} ${footnote("Kept until a purge", preview.keptVolumes.map(volumeName))}
    `,
    !current && badge("warning", "Out of date: the plan has changed"),
  );
}
