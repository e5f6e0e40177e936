/** @import { Difference } from "../model/diff.js" */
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
                <dd>${before !== null && html`<del>${before}</del>`} ${after !== null && html`<ins>${after}</ins>`}</dd>
              `,
            )}
          </dl>`
        }
      </div>
    `;
  });
