/** @import { Receiver } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { newIdempotencyKey } from "../api/client.js";
import { addReceiver, listDeliveries, listReceivers, removeReceiver, resend, testReceiver } from "../api/operating.js";
import { useAction } from "../live/action.js";
import { useTitle } from "../live/address.js";
import { usePolled } from "../live/polling.js";
import { badge, stateBadge, tag } from "../ui/badges.js";
import { ConfirmButton } from "../ui/confirm.js";
import { html, withValue } from "../ui/html.js";
import { card, pageHeading, showMore, timeAgo } from "../ui/parts.js";
import { rows } from "../ui/rows.js";
import { empty, loaded, notice, refusalNotice } from "../ui/states.js";

const USUAL_EVENTS =
  "deployment.failed deployment.awaiting environment.degraded environment.recovered node.lost node.recovered run.failed";
const AT_FIRST = 5;

export function NotificationsPage() {
  useTitle("Notifications");
  const live = usePolled(listReceivers, []);
  const [url, setUrl] = useState("");
  const [events, setEvents] = useState(USUAL_EVENTS);
  const [secret, setSecret] = useState(/** @type {string | null} */ (null));
  const add = h(ConfirmButton, {
    label: "Add a receiver",
    question: "Who is to be told?",
    consequence: html`<label>URL <input name="url" value=${url} onInput=${withValue(setUrl)} /></label>
      <label>Events <input name="events" value=${events} onInput=${withValue(setEvents)} /></label>`,
    decline: "Not now",
    look: "primary",
    act: async (key) => {
      setSecret((await addReceiver(url, events.split(/[\s,]+/).filter(Boolean), key)).secret);
      setUrl("");
    },
  });
  return html`
    ${pageHeading({ title: "Notifications", actions: add })}
    ${secret && notice("warning", html`<p>Keep this signing secret now, since it is not shown again: <code>${secret}</code></p>`)}
    ${loaded(live, (receivers) =>
      receivers.length > 0
        ? receivers.map((receiver) => h(ReceiverCard, { key: receiver.id, receiver }))
        : html`<div class="card">${empty("Nobody is told of anything yet")}</div>`,
    )}
  `;
}

/** @param {{receiver: Receiver}} props */
function ReceiverCard({ receiver: { id, origin, events, environments, active } }) {
  const [wanted, setWanted] = useState(AT_FIRST);
  const live = usePolled(() => listDeliveries(id, wanted), [id, wanted]);
  const action = useAction();
  /** @type {(label: string, send: (key: string) => Promise<unknown>) => import("../ui/html.js").View} */
  const button = (label, send) =>
    html`<button class="button" onClick=${() => action.run(() => send(newIdempotencyKey()))}>${label}</button>`;
  const remove = h(ConfirmButton, {
    label: "Remove",
    question: `Remove ${origin}?`,
    consequence: html`<p>Deliveries that are still pending are dropped.</p>`,
    decline: "Keep it",
    look: "danger",
    act: () => removeReceiver(id),
  });
  return card(
    origin,
    html`
      <div class="row">
        <div class="cluster">${events.map(tag)} <span class="muted">in ${environments.join(", ")}</span></div>
      </div>
      ${refusalNotice(action.refusal)}
      ${loaded(
        live,
        ({ items, next }) =>
          html`${rows(
            items.map((delivery) => ({
              title: delivery.event,
              below: html`${timeAgo(delivery.createdAt)}${delivery.environment && ` in ${delivery.environment}`}`,
              state: stateBadge(delivery.state),
              detail: html`<span class="muted"
                  >${delivery.result}${delivery.attempts > 1 && `, after ${delivery.attempts} tries`}</span
                >
                ${button("Send again", (key) => resend(id, delivery.id, key))}`,
            })),
            "Nothing has been sent there yet",
          )}
          ${next && showMore("Show more", () => setWanted(wanted * 4))}`,
      )}
    `,
    html`${!active && badge("bad", "Its token is revoked")} ${button("Send a test", (key) => testReceiver(id, key))}
    ${remove}`,
  );
}
