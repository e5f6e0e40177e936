/** @import { Refusal } from "../api/client.js" */
/** @import { Tone } from "./badges.js" */
/** @import { View } from "./html.js" */
import { hanging } from "../api/client.js";
import { html } from "./html.js";

/** @type {(title: string, advice?: View) => View} */
export const empty = (title, advice) =>
  html`<div class="empty"><strong>${title}</strong>${advice && html`<p>${advice}</p>`}</div>`;

/** @type {(tone: Tone, content: View) => View} */
export const notice = (tone, content) =>
  html`<div class="notice ${tone}" role=${tone === "bad" ? "alert" : "status"}>${content}</div>`;

/** @param {Refusal | undefined} refusal */
export const refusalNotice = (refusal) =>
  refusal && notice("bad", html`${refusal.message} ${refusal.faults.map(faultLine)}`);

/** @param {Refusal["faults"][number]} fault */
const faultLine = ({ path, message }) => html`<p>${path && html`<code>${path}</code>: `}${message}</p>`;

/**
 * Shows what has been loaded, or else why nothing has. What could not be refreshed stays, marked as old.
 * @template T
 * @param {import("../live/repeat.js").Live<T>} live
 * @param {(data: T) => View} show
 */
export function loaded({ data, refusal }, show) {
  if (data !== undefined) {
    return html`
      ${refusal && !hanging.value && notice("warning", html`<strong>Disconnected.</strong> ${refusal.message} This is the last known state; trying again.`)}
      <div class="stack ${refusal ? "outdated" : ""}">${show(data)}</div>
    `;
  }
  if (!refusal) return html`<div class="empty loading" role="status">Loading…</div>`;
  const title = refusal.passing ? "Disconnected" : refusal.status === 404 ? "Not found" : "This cannot be shown";
  return html`<div class="card" role="alert">
    ${empty(title, refusal.message + (refusal.passing ? " Trying again." : ""))}
  </div>`;
}
