import { useState } from "preact/hooks";
import { listAudit } from "../api/operating.js";
import { useTitle } from "../live/address.js";
import { usePolled } from "../live/polling.js";
import { html } from "../ui/html.js";
import { environmentLink, pageHeading, showMore, timeAgo } from "../ui/parts.js";
import { rows } from "../ui/rows.js";
import { loaded } from "../ui/states.js";

const AT_FIRST = 50;

export function AuditPage() {
  useTitle("Audit");
  const [wanted, setWanted] = useState(AT_FIRST);
  const live = usePolled(() => listAudit(wanted), [wanted]);
  return html`
    ${pageHeading({ title: "Audit", below: "Who has changed what" })}
    ${loaded(
      live,
      ({ items, next }) =>
        html`<div class="card">
          ${rows(
            items.map(({ time, subject, action, environment, target, detail }) => ({
              title: action,
              below: html`${timeAgo(time)} by ${subject}`,
              state: environment && environmentLink(environment),
              detail: html`<span class="mono">${target}</span><span class="muted">${detail}</span>`,
            })),
            "Nothing has been changed yet",
          )}
          ${next && showMore("Show more", () => setWanted(wanted * 4))}
        </div>`,
    )}
  `;
}
