/** @import { Environment, Hold } from "../api/shapes" */
import { h } from "preact";
import { path } from "../api/client.js";
import { resume } from "../api/routes.js";
import { go } from "../live/address.js";
import { ConfirmButton } from "./confirm.js";
import { html } from "./html.js";
import { card, timeAgo } from "./parts.js";

/**
 * The artifacts whose announcements are held since a rollback.
 * @param {Environment} environment
 * @param {boolean} mayResume
 */
export const holdList = ({ name, holds }, mayResume) =>
  card(
    "Announcements held",
    html`<ul class="rows">
      ${holds.map(row)}
    </ul>`,
    mayResume && resumeButton(name, holds),
  );

/** @param {Hold} hold */
const row = ({ artifact, since, rollbackId, heldId }) => html`
  <li key=${artifact} class="row instance-row">
    <strong class="main">${artifact}</strong>
    <div><a href=${path`/deployments/${rollbackId}`}>Rolled back</a> ${timeAgo(since)}</div>
    <div class="detail cluster">
      <span class="muted">Only a newer build is deployed.</span>
      ${heldId && html`<a href=${path`/deployments/${heldId}`}>One is waiting</a>`}
    </div>
  </li>
`;

/**
 * @param {string} environment
 * @param {Hold[]} holds
 */
function resumeButton(environment, holds) {
  const waiting = holds.filter(({ heldId }) => heldId !== null).map(({ artifact }) => artifact);
  return h(ConfirmButton, {
    label: "Resume",
    question: `Let ${environment} take announcements again?`,
    consequence: html`<p>
      ${waiting.length > 0 ? `This deploys the last build that was held of ${waiting.join(", ")}.` : "No build is waiting, so nothing is deployed now."}
    </p>`,
    decline: "Keep holding",
    look: "primary",
    act: async (key) => {
      const [first] = (await resume(environment, key)).deployments;
      if (first) go(path`/deployments/${first.id}`);
    },
  });
}
