/** @import { Deployment, Environment, Instance } from "../api/shapes" */
import { path } from "../api/client.js";
import { editorOf } from "../live/drafts.js";
import { counted } from "../model/format.js";
import { trackKey } from "../model/stages.js";
import { html } from "./html.js";
import { notice } from "./states.js";

/** @type {(instance: Instance, now: Environment | undefined) => boolean} */
export const isGone = (instance, now) =>
  now !== undefined && !now.instances.some((each) => trackKey(each) === trackKey(instance));

/**
 * For a deployment that has ended: how things stand now, where that is not how it left them.
 * @param {Deployment} deployment
 * @param {Environment} now
 */
export function aftermath({ id, environment, kind, state, version, instances }, now) {
  const home = path`/environments/${environment}`;
  if (state !== "SUCCEEDED") {
    const serving = now.instances.filter((instance) => instance.serving).length;
    const editor = editorOf(id);
    return notice(
      serving > 0 ? "plain" : "warning",
      html`<p>
        ${serving > 0 ? `${environment} is serving now, from ${counted(serving, "instance")}.` : `Nothing is serving in ${environment} now.`}
        ${" "}${editor && html`<a href=${editor}>Go on editing the plan</a>`}
      </p>`,
    );
  }
  if (kind === "DELETE") return null;
  if (now.status === "DELETED") return notice("plain", `${environment} has since been deleted.`);
  if (version !== null && now.version > version) {
    return notice(
      "plain",
      html`<p>It has since been replaced by <a href="${home}/versions/${now.version}">version ${now.version}</a>.</p>`,
    );
  }
  return (
    instances.some((instance) => instance.stage === "RUNNING" && isGone(instance, now)) &&
    notice("plain", html`<p>Some of its instances have since been replaced. <a href=${home}>See what runs now</a></p>`)
  );
}
