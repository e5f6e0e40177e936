/** @import { Fault } from "../api/shapes" */
import { html, withValue } from "./html.js";

const FEWEST_ROWS = 18;

/**
 * A text area with line numbers, on which each fault is written at its line.
 * @param {{text: string, faults: Fault[], area: import("preact").RefObject<HTMLTextAreaElement>, onInput: (text: string) => void}} props
 */
export function editor({ text, faults, area, onInput }) {
  const lines = text.split("\n");
  const faulty = [...new Set(faults.flatMap((fault) => fault.line ?? []))];
  const longest = lines.reduce((most, line) => Math.max(most, line.length), 0);
  return html`
    <div class="editor mono">
      <div class="sheet" style=${{ "--columns": longest + 2 }}>
        <pre aria-hidden="true">${lines.map((_, index) => index + 1).join("\n")}</pre>
        ${faulty.map(
          (line) => html`
            <div
              class="fault"
              aria-hidden="true"
              data-line=${line}
              style=${{ "--line-number": line, "--length": lines[line - 1]?.length ?? 0 }}
            >
              ${faults
                .filter((fault) => fault.line === line)
                .map((fault) => fault.message)
                .join("; ")}
            </div>
          `,
        )}
        <textarea
          ref=${area}
          name="plan"
          aria-label="Plan"
          aria-invalid=${faults.length > 0}
          required
          wrap="off"
          spellcheck=${false}
          autocapitalize="off"
          rows=${Math.max(lines.length + 1, FEWEST_ROWS)}
          placeholder=${"workloads:\n  web:\n    artifact: {url: …}\n    command: [bin/web]"}
          value=${text}
          onInput=${withValue(onInput)}
        ></textarea>
      </div>
    </div>
  `;
}

/**
 * @param {HTMLTextAreaElement | null} area
 * @param {number} line counted from 1
 */
export function selectLine(area, line) {
  if (!area) return;
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area.focus({ preventScroll: true });
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  area.parentElement?.querySelector(`[data-line="${line}"]`)?.scrollIntoView({ block: "center" });
}
