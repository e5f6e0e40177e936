/** @import { Line } from "../live/logs.js" */
/** @import { View } from "./html.js" */
import { h } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { download } from "../api/client.js";
import { useAction } from "../live/action.js";
import { parameter, setParameter } from "../live/address.js";
import { useLogs } from "../live/logs.js";
import { day, instanceName, timeOfDay } from "../model/format.js";
import { badge } from "./badges.js";
import { html } from "./html.js";
import { card, select } from "./parts.js";
import { empty, refusalNotice } from "./states.js";

/** @typedef {{route: string, name: string, instances: {workload: string}[]}} Source */
/** @typedef {{workload: string, search: string}} Filter */

export const logsWithheld = () => card("Logs", empty("Logs are not shown", "They need a token with the role deploy."));

/** @param {Source} source */
export function Logs({ route, name, instances }) {
  const filter = { workload: instances.length > 0 ? parameter("workload") : "", search: parameter("search") };
  const names = [...new Set([...instances.map(({ workload }) => workload), filter.workload])].filter(Boolean);
  /** @type {[string, string][]} */
  const choices = names.map((workload) => [workload, workload]);
  const saving = useAction();

  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function search(event) {
    event.preventDefault();
    setParameter("search", String(new FormData(event.currentTarget).get("search")));
  }

  return card(
    "Logs",
    html`${refusalNotice(saving.refusal)} ${h(Log, { key: JSON.stringify(filter), route, filter })}`,
    html`
      <form role="search" onSubmit=${search}>
        <input
          type="search"
          name="search"
          aria-label="Search the logs"
          placeholder="Search all that is kept"
          defaultValue=${filter.search}
        />
        <button class="button">Search</button>
      </form>
      ${(names.length > 1 || filter.workload) && select("Workload", filter.workload, [["", "All workloads"], ...choices], (workload) => setParameter("workload", workload))}
      <button
        class="button"
        aria-busy=${saving.busy}
        onClick=${() => saving.run(() => download(route, filter, `${name}.log`))}
      >
        Download
      </button>
    `,
  );
}

/**
 * Stays at the newest line. While the user has scrolled up or paused it takes no lines, so nothing moves.
 * @param {{route: string, filter: Filter}} props
 */
function Log({ route, filter }) {
  const pane = useRef(/** @type {HTMLElement | null} */ (null));
  const [pinned, setPinned] = useState(true);
  const [paused, setPaused] = useState(false);
  const resting = paused || !pinned;
  const { data, refusal, loadOlder } = useLogs(route, filter, resting);
  const older = useAction();
  const lines = data?.lines ?? [];
  const anchor = useRef(/** @type {{row: Element, top: number} | null} */ (null));

  useLayoutEffect(() => {
    if (anchor.current) pane.current?.scrollBy(0, anchor.current.row.getBoundingClientRect().top - anchor.current.top);
    else if (!resting) pane.current?.scrollTo(0, pane.current.scrollHeight);
    anchor.current = null;
  }, [resting, lines[0], lines.at(-1)]);

  function onScroll() {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = pane.current ?? {};
    setPinned(scrollHeight - scrollTop - clientHeight < 24);
  }

  async function showOlder() {
    setPinned(false);
    await loadOlder();
    // The new rows are not in the page yet.
    const row = pane.current?.querySelector("p:has(time)");
    anchor.current = row ? { row, top: row.getBoundingClientRect().top } : null;
  }

  function goOn() {
    setPaused(false);
    setPinned(true);
  }

  const nothing = filter.search
    ? "No line has that."
    : data?.ended
      ? "Nothing was logged."
      : "Nothing has been logged yet.";
  const nameWidth = lines.reduce((most, line) => Math.max(most, instanceName(line).length), 0);
  return html`
    <div class="logs" style=${{ "--name-width": `${Math.min(24, nameWidth) + 0.1}ch` }}>
      <div class="mono" ref=${pane} role="log" aria-live="off" aria-label="Log lines" tabindex="0" onScroll=${onScroll}>
        ${data?.hasOlder && html`<button class="button" aria-busy=${older.busy} onClick=${() => older.run(showOlder)}>Show older lines</button>`}
        ${lines.length === 0 ? html`<p class="node">${data ? nothing : (refusal?.message ?? "Loading…")}</p>` : lines.flatMap(rowsOf)}
      </div>
    </div>
    ${refusalNotice(older.refusal)}
    <footer class="cluster">
      ${data?.ended ? badge("plain", "Ended") : resting ? badge("plain", "Paused") : refusal ? badge("warning", refusal.passing ? "Disconnected" : "Stopped") : data && badge("busy", "Following")}
      ${(resting || !data?.ended) && html`<button class="button quiet" onClick=${resting ? goOn : () => setPaused(true)}>${resting ? "Go to the newest" : "Pause"}</button>`}
    </footer>
  `;
}

/**
 * Preact skips a view that it has already rendered, so a new line costs one row and not a thousand.
 * @type {WeakMap<Line, {date: string, row: View}>}
 */
const views = new WeakMap();

/** @param {Line} line */
function viewOf(line) {
  const view = views.get(line) ?? {
    date: day(line.time),
    row: html`<p key=${line.position} class=${line.origin.toLowerCase()}>
      <time datetime=${line.time}>${timeOfDay(line.time)}</time> <b>${instanceName(line)}</b> <span>${line.text}</span>
    </p>`,
  };
  views.set(line, view);
  return view;
}

/** @type {(line: Line, index: number, all: Line[]) => View[]} */
function rowsOf(line, index, all) {
  const { date, row } = viewOf(line);
  const before = all[index - 1];
  return [
    line.afterGap &&
      html`<p key="gap ${line.position}" class="gap">Lines may be missing here: the gateway no longer keeps them.</p>`,
    (!before || viewOf(before).date !== date) && html`<p key="day ${line.position}" class="day">${date}</p>`,
    row,
  ].filter(Boolean);
}
