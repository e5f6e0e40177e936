/** @import { Difference } from "../model/diff.js" */
import { compareLines } from "../model/line-diff.js";
import { badge, tag } from "./badges.js";
import { html } from "./html.js";

const LOOKS = /** @type {const} */ ({
  added: ["good", "Added"],
  changed: ["warning", "Changed"],
  removed: ["bad", "Removed"],
});

/** @param {Difference[]} differences */
export const differenceList = (differences) =>
  differences.map(({ workload, kind, fields, notes }) => {
    const [tone, label] = LOOKS[kind];
    return html`
      <div class="difference" key=${workload}>
        <div class="cluster">
          <h3>${workload}</h3>
          ${badge(tone, label)} ${notes.map(tag)}
        </div>
        ${
          fields.length > 0 &&
          html`<dl class="mono">
            ${fields.map(
              ({ path, before, after }) => html`
                <dt>${path}</dt>
                <dd>${change(before, after)}</dd>
              `,
            )}
          </dl>`
        }
      </div>
    `;
  });

/** @type {(before: string | null, after: string | null) => import("./html.js").View} */
const change = (before, after) =>
  before !== null && after !== null
    ? compareLines(before, after).map(({ kind, text }) =>
        kind === "removed"
          ? html`<del>${text}</del>`
          : kind === "added"
            ? html`<ins>${text}</ins>`
            : html`<span class="same muted">${text}</span>`,
      )
    : before !== null
      ? html`<del>${before}</del>`
      : html`<ins>${after}</ins>`;
