/** @import { Preview } from "../api/shapes" */
import { saving } from "../model/format.js";
import { html } from "./html.js";
import { notice } from "./states.js";

/** @param {Preview} preview */
export const warningNotice = ({ warnings }) =>
  warnings.length > 0 &&
  notice(
    "warning",
    warnings.map((warning) => html`<p>${warning}</p>`),
  );

/**
 * What a rollback leaves as it is.
 * @param {Pick<Preview, "skippedJobs" | "jobsNotUndone">} rollback its status or its preview
 */
export const jobsNotice = ({ skippedJobs, jobsNotUndone }) =>
  skippedJobs.length + jobsNotUndone.length > 0 &&
  notice(
    "warning",
    html`
      ${skippedJobs.length > 0 && html`<p>Jobs that are not run again: ${skippedJobs.join(", ")}</p>`}
      ${jobsNotUndone.length > 0 && html`<p>Jobs whose effects stay: ${jobsNotUndone.join(", ")}</p>`}
    `,
  );

/** @param {Preview} preview */
export const checkpointList = ({ checkpoints }) =>
  checkpoints.map((checkpoint) => html`<p class="row muted">${checkpoint}</p>`);

/** @param {Preview} preview */
export const deltaList = ({ deltas }) =>
  deltas.map(
    (delta) =>
      html`<p class="row muted">
        ${delta.bytes === null ? `The delta for ${delta.workload} is still being made.` : `A node on a slow link fetches ${saving(delta)} for ${delta.workload}.`}
      </p>`,
  );
