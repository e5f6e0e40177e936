/** @import { Invite } from "../api/shapes" */
import { h } from "preact";
import { listInvites, revokeInvite } from "../api/routes.js";
import { usePolled } from "../live/polling.js";
import { dateAndTime } from "../model/format.js";
import { labelTags, tag } from "./badges.js";
import { ConfirmButton } from "./confirm.js";
import { html } from "./html.js";
import { card } from "./parts.js";

/** The invites that can still be used, if there are any. */
export function InviteList() {
  const invites = usePolled(listInvites, []).data ?? [];
  if (invites.length === 0) return null;
  return card(
    "Open invites",
    html`<ul class="rows">
      ${invites.map(row)}
    </ul>`,
  );
}

/** @param {Invite} invite */
const row = ({ inviteId, id, labels, uses, used, allowProcesses, createdBy, expiresAt }) => html`
  <li key=${inviteId} class="row action-row" aria-label="Invite for ${id ?? "a fleet"}">
    <strong class="main">${id ?? `A fleet, ${used} of ${uses} joined`}</strong>
    <div class="detail cluster">
      <span class="muted">Made by ${createdBy}, until ${dateAndTime(expiresAt)}</span>
      ${labelTags(labels)} ${allowProcesses && tag("may run processes")}
    </div>
    <div>
      ${h(ConfirmButton, {
        label: "Revoke",
        question: `Revoke the invite for ${id ?? "this fleet"}?`,
        consequence: html`<p>No machine can join with it any more. Nodes that have joined stay.</p>`,
        decline: "Keep it",
        look: "danger",
        act: () => revokeInvite(inviteId),
      })}
    </div>
  </li>
`;
