/** @import { LogLine } from "../model/log-line.js" */
import { h } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { KEPT_LINES, useLogs } from "../live/logs.js";
import { timeOfDay } from "../model/format.js";
import { badge } from "./badges.js";
import { html } from "./html.js";
import { card, select } from "./parts.js";
import { empty } from "./states.js";

/** @typedef {{route: string, instances: {workload: string}[], mayEnd: boolean}} Source */

export const logsWithheld = () => card("Logs", empty("Logs are not shown", "They need a token with the role deploy."));

/** @param {Source} source */
export function Logs(source) {
  const [workload, setWorkload] = useState("");
  const { data, refusal } = useLogs(source.route, workload, source.mayEnd);
  const lines = (data?.lines ?? []).filter((line) => !workload || line.instance.startsWith(workload + "/"));
  const names = [...new Set([...source.instances.map((instance) => instance.workload), workload])].filter(Boolean);
  const nothing = data
    ? data.ended
      ? "Nothing was logged."
      : "Nothing has been logged yet."
    : (refusal?.message ?? "Loading…");
  return card(
    "Logs",
    h(Lines, { lines, nothing }),
    html`
      ${lines.length === KEPT_LINES && `The last ${KEPT_LINES} lines`}
      ${
        refusal
          ? badge("warning", refusal.passing ? "Reconnecting" : "Stopped")
          : data && (data.ended ? badge("plain", "Ended") : badge("busy", "Following"))
      }
      ${
        (names.length > 1 || workload) &&
        select(
          "Workload",
          workload,
          [["", "All workloads"], ...names.map((name) => /** @type {[string, string]} */ ([name, name]))],
          setWorkload,
        )
      }
    `,
  );
}

/**
 * Stays at the newest line, unless the user has scrolled up to read.
 * @param {{lines: LogLine[], nothing: string}} props
 */
function Lines({ lines, nothing }) {
  const pane = useRef(/** @type {HTMLElement | null} */ (null));
  const [pinned, setPinned] = useState(true);
  useLayoutEffect(() => {
    if (pinned) pane.current?.scrollTo(0, pane.current.scrollHeight);
  }, [pinned, lines.length, lines.at(-1)]);

  const onScroll = () => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = pane.current ?? {};
    setPinned(scrollHeight - scrollTop - clientHeight < 24);
  };
  const nameWidth = Math.min(24, Math.max(0, ...lines.map((line) => line.instance.length)));
  return html`
    <div class="logs" style=${{ "--name-width": `${nameWidth + 0.1}ch` }}>
      <div class="mono" ref=${pane} role="log" aria-live="off" aria-label="Log lines" tabindex="0" onScroll=${onScroll}>
        ${lines.length === 0 ? html`<p class="node">${nothing}</p>` : lines.map(viewOf)}
      </div>
      ${!pinned && html`<button class="button" onClick=${() => setPinned(true)}>Jump to the newest</button>`}
    </div>
  `;
}

/**
 * Preact skips a view that it has already rendered, so a new line costs one row and not a thousand.
 * @type {WeakMap<LogLine, import("./html.js").View>}
 */
const views = new WeakMap();

/** @param {LogLine} line */
function viewOf(line) {
  const view =
    views.get(line) ??
    html`<p key=${line.number} class=${line.origin}>
      <time datetime=${line.time}>${timeOfDay(line.time)}</time> <b>${line.instance}</b> <span>${line.text}</span>
    </p>`;
  views.set(line, view);
  return view;
}
