/** @import { Fault, Schema } from "../api/shapes" */
/** @import { Suggestion } from "../model/completion.js" */
import { useLayoutEffect, useState } from "preact/hooks";
import { suggestionsAt } from "../model/completion.js";
import { html } from "./html.js";

const FEWEST_ROWS = 18;

/** Below the last line, for the suggestions. */
const SPARE_ROWS = 9;

/** @typedef {{items: Suggestion[], chosen: number, typed: string, row: number, column: number}} Offer */

/**
 * A text area with line numbers, on which each fault is written at its line. It suggests keys and values as they are typed.
 * @param {{text: string, faults: Fault[], schema: Schema | undefined, area: import("preact").RefObject<HTMLTextAreaElement>, onInput: (text: string) => void}} props
 */
export function Editor({ text, faults, schema, area, onInput }) {
  const [offer, setOffer] = useState(/** @type {Offer | null} */ (null));
  const lines = text.split("\n");
  const faulty = [...new Set(faults.flatMap((fault) => fault.line ?? []))];
  const longest = lines.reduce((most, line) => Math.max(most, line.length), 0);
  useLayoutEffect(() => document.getElementById("chosen-suggestion")?.scrollIntoView({ block: "nearest" }), [offer]);

  /** @param {boolean} asked whether to offer all, where nothing has been typed */
  function suggest(asked) {
    if (!schema || !area.current) return;
    const { value, selectionStart } = area.current;
    const { typed, items } = suggestionsAt(schema, value, selectionStart);
    const above = value.slice(0, selectionStart - typed.length).split("\n");
    const place = { row: above.length, column: above.at(-1)?.length ?? 0 };
    setOffer(items.length > 0 && (asked || typed) ? { items, chosen: 0, typed, ...place } : null);
  }

  /** @param {Suggestion | undefined} item */
  function accept(item) {
    // Nothing else keeps the change among those that can be undone.
    if (item && offer) document.execCommand("insertText", false, item.insert.slice(offer.typed.length));
    setOffer(null);
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const { key } = event;
    if (key === " " && event.ctrlKey) suggest(true);
    else if (!offer) return;
    else if (key === "Enter" || (key === "Tab" && !event.shiftKey)) accept(offer.items[offer.chosen]);
    else if (key === "ArrowDown" || key === "ArrowUp") {
      const count = offer.items.length;
      setOffer({ ...offer, chosen: (offer.chosen + (key === "ArrowDown" ? 1 : count - 1)) % count });
    } else return setOffer(null);
    event.preventDefault();
  }

  /** @param {InputEvent & {currentTarget: HTMLTextAreaElement}} event */
  function onEdit(event) {
    onInput(event.currentTarget.value);
    if (event.inputType === "insertText" || event.inputType === "deleteContentBackward") suggest(false);
    else setOffer(null);
  }

  return html`
    <div class="editor mono">
      <div class="sheet" style=${{ "--columns": longest + 2 }}>
        <pre aria-hidden="true">${lines.map((_, index) => index + 1).join("\n")}</pre>
        ${faulty.map((line) => faultMark(line, lines[line - 1] ?? "", faults))}
        <textarea
          key="plan"
          ref=${area}
          name="plan"
          aria-label="Plan"
          aria-invalid=${faults.length > 0}
          aria-autocomplete=${schema ? "list" : "none"}
          aria-controls=${offer ? "suggestions" : undefined}
          aria-activedescendant=${offer ? "chosen-suggestion" : undefined}
          required
          wrap="off"
          spellcheck=${false}
          autocapitalize="off"
          rows=${Math.max(lines.length + SPARE_ROWS, FEWEST_ROWS)}
          placeholder=${"workloads:\n  web:\n    artifact: {url: …}\n    command: [bin/web]"}
          value=${text}
          onInput=${onEdit}
          onKeyDown=${onKeyDown}
          onBlur=${() => setOffer(null)}
          onClick=${() => setOffer(null)}
        ></textarea>
        ${offer && suggestionList(offer, accept)}
      </div>
    </div>
  `;
}

/** @type {(line: number, text: string, faults: Fault[]) => import("./html.js").View} */
const faultMark = (line, text, faults) => html`
  <div class="fault" aria-hidden="true" data-line=${line} style=${{ "--line-number": line, "--length": text.length }}>
    ${faults
      .filter((fault) => fault.line === line)
      .map((fault) => fault.message)
      .join("; ")}
  </div>
`;

/**
 * A press on one leaves the focus in the text.
 * @type {(offer: Offer, accept: (item: Suggestion) => void) => import("./html.js").View}
 */
const suggestionList = ({ items, chosen, row, column }, accept) => html`
  <ul
    id="suggestions"
    role="listbox"
    aria-label="Suggestions"
    style=${{ "--line-number": row, "--length": column }}
    onMouseDown=${(/** @type {Event} */ event) => event.preventDefault()}
  >
    ${items.map(
      (item, index) =>
        html`<li
          key=${item.label}
          role="option"
          id=${index === chosen ? "chosen-suggestion" : undefined}
          aria-selected=${index === chosen}
          onClick=${() => accept(item)}
        >
          <b>${item.label}</b> <span class="muted">${item.description}</span>
        </li>`,
    )}
  </ul>
`;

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
