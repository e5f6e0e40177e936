import { useRef, useState } from "preact/hooks";
import { html } from "./html.js";

/** @param {{command: string}} props */
export function CopyableCommand({ command }) {
  const text = useRef(/** @type {HTMLElement | null} */ (null));
  const [label, setLabel] = useState("Copy");

  async function copy() {
    try {
      await navigator.clipboard.writeText(command);
      setLabel("Copied");
    } catch {
      // A page on plain HTTP has no clipboard, so the user is left to copy the selection.
      if (text.current) getSelection()?.selectAllChildren(text.current);
      setLabel("Selected");
    }
  }

  return html`
    <div class="copyable">
      <pre ref=${text} class="snippet mono">${command}</pre>
      <button class="button" aria-live="polite" onClick=${copy}>${label}</button>
    </div>
  `;
}
