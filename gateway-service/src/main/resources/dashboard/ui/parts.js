/** @import { Instance, LastExit, Progress, VersionRef } from "../api/shapes" */
/** @import { Tone } from "./badges.js" */
/** @import { View } from "./html.js" */
import { now, path } from "../api/client.js";
import { ago, exitCause, transfer } from "../model/format.js";
import { html, withValue } from "./html.js";

/** @type {(heading: {title: string, above?: View, beside?: View, below?: View, actions?: View}) => View} */
export const pageHeading = ({ title, above, beside, below, actions }) => html`
  <header class="heading">
    <div>
      ${above && html`<nav class="crumbs" aria-label="Breadcrumb">${above}</nav>`}
      <div class="cluster">
        <h1>${title}</h1>
        ${beside}
      </div>
      ${below && html`<p class="muted">${below}</p>`}
    </div>
    ${actions && html`<div class="cluster">${actions}</div>`}
  </header>
`;

/** @type {(title: string, content: View, aside?: View) => View} */
export const card = (title, content, aside) => html`
  <section class="card" aria-label=${title}>
    <header>
      <h2>${title}</h2>
      ${aside && html`<div class="cluster muted">${aside}</div>`}
    </header>
    ${content}
  </section>
`;

/** @type {(label: string, percent: number | undefined, tone: Tone) => View} */
export const bar = (label, percent, tone) => html`
  <div
    class="bar ${tone}"
    role="progressbar"
    aria-label=${label}
    aria-valuenow=${percent === undefined ? undefined : Math.floor(percent)}
  >
    <div style=${{ width: percent === undefined ? "" : `${Math.min(percent, 100)}%` }}></div>
  </div>
`;

/** @type {(name: string, progress: Progress) => View} */
export const transferBar = (name, progress) => html`
  <div class="transfer">
    ${bar(`Progress of ${name}`, progress.totalBytes ? (100 * progress.bytes) / progress.totalBytes : undefined, "busy")}
    <span class="muted">${transfer(progress)}</span>
  </div>
`;

/** @param {string} time */
export const timeAgo = (time) =>
  html`<time datetime=${time} title=${new Date(time).toLocaleString()}>${ago(now() - Date.parse(time))}</time>`;

/** @param {LastExit} exit */
export const lastExitNote = (exit) => html`<span class="muted">${exitCause(exit)}, ${timeAgo(exit.at)}</span>`;

/** @param {string} name */
export const environmentLink = (name) => html`<a href=${path`/environments/${name}`}>${name}</a>`;

/** @param {VersionRef} ref */
export const versionLink = ({ environment, version }) =>
  html`<a href=${path`/environments/${environment}/versions/${version}`}>version ${version} of ${environment}</a>`;

/**
 * Only a port that is named http or https becomes a link.
 * @type {(port: string, address: string) => View}
 */
export const addressOf = (port, address) =>
  port === "http" || port === "https"
    ? html`<a class="mono" href="${port}://${address}" target="_blank" rel="noreferrer">${address}</a>`
    : html`<span class="mono">${port} ${address}</span>`;

/** @param {Instance} instance */
export const addressesOf = (instance) =>
  Object.entries(instance.addresses).map(([port, address]) => addressOf(port, address));

/** @type {(label: string, value: string, options: [string, string][], choose: (value: string) => void) => View} */
export const select = (label, value, options, choose) => html`
  <select aria-label=${label} value=${value} onChange=${withValue(choose)}>
    ${options.map(([option, text]) => html`<option value=${option}>${text}</option>`)}
  </select>
`;

/** @type {(name: string, label: View, checked: boolean, set: (checked: boolean) => void) => View} */
export const checkbox = (name, label, checked, set) =>
  html`<label class="check"
    ><input type="checkbox" name=${name} checked=${checked} onChange=${() => set(!checked)} /> ${label}</label
  >`;

/** @type {(label: string, more: () => void) => View} */
export const showMore = (label, more) => html`<button class="more" onClick=${more}>${label}</button>`;
