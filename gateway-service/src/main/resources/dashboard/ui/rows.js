/** @import { View } from "./html.js" */
import { html } from "./html.js";
import { empty } from "./states.js";

/** @typedef {{title: View, below?: View, state?: View, detail?: View}} Row */

/** @type {(items: Row[], whenNone: string) => View} */
export const rows = (items, whenNone) =>
  items.length === 0
    ? empty(whenNone)
    : html`<ul class="rows">
        ${items.map(row)}
      </ul>`;

/** @param {Row} item */
const row = ({ title, below, state, detail }) => html`
  <li class="row instance-row">
    <div class="main">
      <strong>${title}</strong>
      <p class="muted">${below}</p>
    </div>
    <div>${state}</div>
    <div class="detail cluster">${detail}</div>
  </li>
`;
