/** @import { VersionRef } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { path } from "../api/client.js";
import { listEnvironments, previewPromotion, promote } from "../api/routes.js";
import { go } from "../live/address.js";
import { useLoaded } from "../live/polling.js";
import { differencesOf } from "../model/diff.js";
import { checkpointList, warningNotice } from "./caveats.js";
import { ConfirmButton } from "./confirm.js";
import { differenceList } from "./differences.js";
import { html } from "./html.js";
import { select } from "./parts.js";
import { empty, refusalNotice } from "./states.js";

/** @param {{from: VersionRef}} props */
export function PromoteButton({ from }) {
  const [chosen, setChosen] = useState("");
  const others = (useLoaded(listEnvironments, []).data ?? [])
    .filter(({ name, version, status }) => name !== from.environment && version > 0 && status !== "DELETED")
    .map(({ name }) => name);
  const target = chosen || others[0];
  if (!target) return null;
  return h(ConfirmButton, {
    label: "Promote",
    question: `Promote the builds of version ${from.version} to ${target}?`,
    consequence: html`${select(
      "Target",
      target,
      others.map((name) => [name, name]),
      setChosen,
    )}
    ${h(DryRun, { key: target, from, target })}`,
    decline: "Not now",
    look: "plain",
    act: async (key) => go(path`/deployments/${(await promote(target, from, key)).id}`),
  });
}

/** @param {{from: VersionRef, target: string}} props */
function DryRun({ from, target }) {
  const { data: preview, refusal } = useLoaded(() => previewPromotion(target, from), []);
  const differences = preview && differencesOf(preview);
  return html`
    <p>It gets exactly these builds, and keeps its own settings.</p>
    ${differences && html`<div class="card" tabindex="0" role="group" aria-label="Changes">${differences.length > 0 ? differenceList(differences) : empty("It has these builds already")} ${checkpointList(preview)}</div>`}
    ${refusalNotice(refusal)} ${preview && warningNotice(preview)}
  `;
}
