/** @import { Environment, Run } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { path } from "../api/client.js";
import { cancelRun, listRuns, listSchedules } from "../api/operating.js";
import { usePolled } from "../live/polling.js";
import { dateAndTime, duration, words } from "../model/format.js";
import { stateBadge, tag } from "../ui/badges.js";
import { ConfirmButton } from "../ui/confirm.js";
import { html } from "../ui/html.js";
import { Logs, logsWithheld } from "../ui/logs.js";
import { card, showMore, timeAgo } from "../ui/parts.js";
import { rows } from "../ui/rows.js";
import { RunButton, runNowButton } from "../ui/run-button.js";
import { loaded } from "../ui/states.js";

const AT_FIRST = 20;

/** @param {{environment: Environment, selected: string | undefined, mayChange: boolean}} props */
export function Runs({ environment, selected, mayChange }) {
  const { name } = environment;
  const [wanted, setWanted] = useState(AT_FIRST);
  const live = usePolled(() => Promise.all([listSchedules(name), listRuns(name, wanted)]), [name, wanted]);
  return loaded(
    live,
    ([schedules, runs]) => html`
      ${selected && (mayChange ? h(Logs, { key: selected, route: path`/runs/${selected}/logs`, name: `run-${selected}`, instances: [] }) : logsWithheld())}
      ${
        schedules.length > 0 &&
        card(
          "Schedules",
          rows(
            schedules.map(({ workload, cron, timeZone, nextAt }) => ({
              title: workload,
              below: `Next on ${dateAndTime(nextAt)}`,
              state: mayChange && runNowButton(name, workload),
              detail: html`<span class="mono">${cron}</span>${tag(timeZone)}`,
            })),
            "",
          ),
        )
      }
      ${card(
        "Runs",
        html`${rows(
          runs.items.map((run) => rowOf(name, run, mayChange)),
          "Nothing has run yet",
        )}
        ${runs.next && showMore("Show more", () => setWanted(wanted * 4))}`,
        mayChange && h(RunButton, { environment }),
      )}
    `,
  );
}

/** @type {(environment: string, run: Run, mayChange: boolean) => import("../ui/rows.js").Row} */
const rowOf = (environment, run, mayChange) => ({
  title: html`<a href=${path`/environments/${environment}/runs/${run.id}`}>${run.workload}</a>`,
  below: html`${timeAgo(run.createdAt)} by ${run.actor}${run.node && ` on ${run.node}`}`,
  state: stateBadge(run.state),
  detail: html`
    ${run.finishedAt ? run.startedAt && duration(Date.parse(run.finishedAt) - Date.parse(run.startedAt)) : words(run.stages.at(-1)?.stage ?? "")}
    ${run.command.length > 0 && html`<span class="mono clipped">${run.command.join(" ")}</span>`}
    <span class="muted">${run.error?.message ?? run.message}</span>
    ${mayChange && !run.finishedAt && cancelButton(run)}
  `,
});

/** @param {Run} run */
const cancelButton = ({ id, workload }) =>
  h(ConfirmButton, {
    key: id,
    label: "Cancel run",
    question: `Cancel this run of ${workload}?`,
    consequence: html`<p>What it has done so far stays.</p>`,
    decline: "Let it run",
    look: "danger",
    act: (key) => cancelRun(id, key),
  });
