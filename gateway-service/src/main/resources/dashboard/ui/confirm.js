/** @import { View } from "./html.js" */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { h } from "preact";
import { newIdempotencyKey } from "../api/client.js";
import { useAction } from "../live/action.js";
import { html } from "./html.js";
import { refusalNotice } from "./states.js";

/**
 * @typedef {object} Question
 * @property {string} label of the button that asks, and of the one that confirms
 * @property {string} question
 * @property {View} consequence
 * @property {string} decline
 * @property {"primary" | "danger" | "plain"} look
 * @property {(key: string) => Promise<unknown>} act a second try in one dialog gets the same idempotency key
 */

/**
 * A button that asks before it acts.
 * @param {Question} question
 */
export function ConfirmButton(question) {
  const [asking, setAsking] = useState(false);
  return html`
    <button class="button ${question.look}" onClick=${() => setAsking(true)}>${question.label}</button>
    ${asking && h(Dialog, { ...question, onClose: () => setAsking(false) })}
  `;
}

/** @param {Question & {onClose: () => void}} props */
export function Dialog({ label, question, consequence, decline, look, act, onClose }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [key] = useState(newIdempotencyKey);
  const action = useAction();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return html`
    <dialog ref=${dialog} aria-label=${question} onClose=${onClose}>
      <div class="stack">
        <h2>${question}</h2>
        ${consequence} ${refusalNotice(action.refusal)}
        <footer class="cluster">
          <button class="button" autofocus onClick=${close}>${decline}</button>
          <button
            class="button ${look === "plain" ? "primary" : look}"
            aria-busy=${action.busy}
            onClick=${() => action.run(() => act(key).then(close))}
          >
            ${label}
          </button>
        </footer>
      </div>
    </dialog>
  `;
}
