/** @import { Invite } from "../api/shapes" */
import { h } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Refusal } from "../api/client.js";
import { createInvite } from "../api/routes.js";
import { useAction } from "../live/action.js";
import { dateAndTime } from "../model/format.js";
import { downloadAndJoinCommand, joinCommand, obstacleAt, parseLabels } from "../model/joining.js";
import { CopyableCommand } from "./copyable-command.js";
import { html, withValue } from "./html.js";
import { notice, refusalNotice } from "./states.js";

export function InviteButton() {
  const [open, setOpen] = useState(false);
  return html`
    <button class="button primary" onClick=${() => setOpen(true)}>Invite a node</button>
    ${open && h(InviteDialog, { onClose: () => setOpen(false) })}
  `;
}

/**
 * The token is kept only in this dialog's state, and is gone once that closes.
 * @param {{onClose: () => void}} props
 */
function InviteDialog({ onClose }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [invite, setInvite] = useState(/** @type {Invite | undefined} */ (undefined));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return html`
    <dialog ref=${dialog} aria-label="Invite a node" onClose=${onClose}>
      ${invite ? instructions(invite, close) : h(InviteForm, { onInvited: setInvite, close })}
    </dialog>
  `;
}

/** @param {{onInvited: (invite: Invite) => void, close: () => void}} props */
function InviteForm({ onInvited, close }) {
  const [name, setName] = useState("");
  const [typedLabels, setLabels] = useState("");
  const [allowProcesses, setAllowProcesses] = useState(false);
  const action = useAction();

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    void action.run(async () => {
      const labels = parseLabels(typedLabels);
      if (!labels) throw new Refusal(422, "Write each label as KEY=VALUE, such as region=eu.");
      onInvited(await createInvite({ id: name.trim(), labels, allowProcesses }));
    });
  }

  return html`
    <form class="stack" onSubmit=${submit}>
      <h2>Invite a node</h2>
      <label>
        Name
        <input
          name="node"
          required
          placeholder="edge-1"
          autocomplete="off"
          autocapitalize="off"
          value=${name}
          onInput=${withValue(setName)}
        />
      </label>
      <label>
        Labels (optional)
        <input
          name="labels"
          placeholder="region=eu, disk=ssd"
          autocapitalize="off"
          value=${typedLabels}
          onInput=${withValue(setLabels)}
        />
      </label>
      <label class="check">
        <input
          type="checkbox"
          name="processes"
          checked=${allowProcesses}
          onChange=${() => setAllowProcesses(!allowProcesses)}
        />
        Allow processes, which run with the rights of the node's worker
      </label>
      ${refusalNotice(action.refusal)}
      <footer class="cluster">
        <button type="button" class="button" onClick=${close}>Cancel</button>
        <button class="button primary" aria-busy=${action.busy}>Invite</button>
      </footer>
    </form>
  `;
}

/**
 * @param {Invite} invite
 * @param {() => void} close
 */
function instructions(invite, close) {
  const obstacle = obstacleAt(invite.url);
  return html`
    <div class="stack">
      <h2>Run this on ${invite.id}</h2>
      <p>
        It works once, until ${dateAndTime(invite.expiresAt)}, and is not shown again.
        ${!invite.allowProcesses && "The node will run no processes."}
      </p>
      ${h(CopyableCommand, { command: joinCommand(invite) })} ${obstacle && notice("warning", obstacle)}
      <details>
        <summary>On a machine that has only Java</summary>
        ${h(CopyableCommand, { command: downloadAndJoinCommand(invite) })}
      </details>
      <footer class="cluster"><button class="button primary" onClick=${close}>Done</button></footer>
    </div>
  `;
}
