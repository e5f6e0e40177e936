/** @import { Deployment } from "../api/shapes" */
/** @import { Span, Track } from "../model/stages.js" */
import { duration, instanceName, words } from "../model/format.js";
import { isAtRest, timeByStage, trackKey } from "../model/stages.js";
import { html } from "./html.js";
import { card } from "./parts.js";

const MOST_LANES = 40;

/**
 * A lane for each instance along the deployment's time, over the total for each stage.
 * @param {Deployment} deployment
 * @param {Track[]} tracks
 * @param {number} until
 */
export function timeline(deployment, tracks, until) {
  const origin = Date.parse(deployment.createdAt);
  const length = Math.max(1, until - origin);
  const lanes = lanesOf(deployment, tracks);
  const spans = lanes.flatMap((lane) => lane.spans);
  const totals = timeByStage(spans);
  const moments = [...new Set(spans.map(({ stage }) => stage))].filter(
    (stage) => !totals.some((total) => total.stage === stage),
  );

  /** @param {Span} span */
  const block = (span) => {
    const left = Math.min(100, (100 * (span.start - origin)) / length);
    const width = Math.min(100 - left, (100 * (span.end - span.start)) / length);
    return html`<span
      data-stage=${span.stage}
      class=${isAtRest(span.stage) && span.end === span.start ? "moment" : ""}
      style=${{ left: `${left}%`, width: `${width}%` }}
      title=${describe(span)}
    ></span>`;
  };

  return card(
    "Timeline",
    html`<div class="timeline">
      ${lanes.slice(0, MOST_LANES).map(
        (lane) => html`
          <span class="clipped">${lane.name}</span>
          <div class="lane" role="img" aria-label=${lane.spans.map(describe).join(", ")}>${lane.spans.map(block)}</div>
        `,
      )}
      <div class="axis muted" aria-hidden="true">
        <span>0 s</span><span>${duration(length / 2)}</span><span>${duration(length)}</span>
      </div>
      <ul class="legend" aria-label="Time in each stage">
        ${totals.map(({ stage, ms }) => html`<li data-stage=${stage}>${words(stage)} <b>${duration(ms)}</b></li>`)}
        ${moments.filter(isAtRest).map((stage) => html`<li data-stage=${stage} class="moment">${words(stage)}</li>`)}
      </ul>
    </div>`,
    lanes.length > MOST_LANES && `${MOST_LANES} of ${lanes.length} lanes; the totals cover all`,
  );
}

/**
 * A new instance is queued until its node first reports. One that is being replaced has events, but no row or role.
 * @param {Deployment} deployment
 * @param {Track[]} tracks
 */
function lanesOf({ instances, createdAt }, tracks) {
  const roles = new Map(instances.map((instance) => [trackKey(instance), instance.role]));
  const jobs = new Set(instances.filter(({ job }) => job).map(trackKey));
  const start = Date.parse(createdAt);
  return tracks
    .map((track) => {
      const { key } = track;
      const spans = track.spans.map((span) =>
        jobs.has(key) && span.stage === "STARTING" ? { ...span, stage: "RUNNING" } : span,
      );
      return roles.get(key) === "NEW"
        ? { name: instanceName(track), spans: [{ stage: "QUEUED", start, end: spans[0]?.start ?? start }, ...spans] }
        : { name: `${instanceName(track)} (${roles.get(key) === "RESTORED" ? "restored" : "old"})`, spans };
    })
    .sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
}

/** @param {Span} span */
const describe = ({ stage, start, end }) => words(stage) + (end > start ? ` ${duration(end - start)}` : "");
