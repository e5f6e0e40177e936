/** @import { Caller, Fault, Preview } from "../api/shapes" */
import { h } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { newIdempotencyKey, path, Refusal } from "../api/client.js";
import { deployPlan, getEnvironment, getVersion, previewPlan } from "../api/routes.js";
import { useAction } from "../live/action.js";
import { go, parameter, useTitle } from "../live/address.js";
import { useLoaded } from "../live/polling.js";
import { mayDeploy } from "../model/access.js";
import { differencesOf } from "../model/diff.js";
import { badge } from "../ui/badges.js";
import { checkpointList, deltaList, warningNotice } from "../ui/caveats.js";
import { differenceList } from "../ui/differences.js";
import { editor, selectLine } from "../ui/editor.js";
import { html, withValue } from "../ui/html.js";
import { card, pageHeading } from "../ui/parts.js";
import { empty, loaded, notice } from "../ui/states.js";
import { volumeName } from "../ui/volume-list.js";

/** @typedef {{environment: string, text: string, choices: string, baseVersion: number, preview: Preview}} Previewed */

/** @param {{caller: Caller}} props */
export function DeployPage({ caller }) {
  useTitle("Deploy a plan");
  const [environment, version] = [parameter("environment"), parameter("version")];
  const start = useLoaded(
    async () => (version ? JSON.stringify((await getVersion(environment, version)).plan, null, 2) : ""),
    [],
  );
  return html`
    ${pageHeading({ title: "Deploy a plan", below: "Paste YAML or JSON. A preview shows what would change, and changes nothing." })}
    ${
      mayDeploy(caller)
        ? loaded(start, (text) => h(PlanForm, { initial: { environment, text } }))
        : html`<div class="card">
            ${empty("You cannot deploy", `It needs the role deploy, and you have the role ${caller.role}.`)}
          </div>`
    }
  `;
}

/** @param {{initial: {environment: string, text: string}}} props */
function PlanForm({ initial }) {
  const [text, setText] = useState(initial.text);
  const [typedEnvironment, setEnvironment] = useState(initial.environment);
  const [message, setMessage] = useState("");
  const [values, setValues] = useState(/** @type {Record<string, string>} */ ({}));
  const [prepare, setPrepare] = useState(false);
  const [last, setLast] = useState(/** @type {Previewed | undefined} */ (undefined));
  const area = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const action = useAction();

  const named = environmentNamedIn(text);
  const environment = typedEnvironment.trim() || named;
  const variables = variablesIn(text);
  const options = {
    prepare,
    var: variables.filter((name) => Object.hasOwn(values, name)).map((name) => `${name}=${values[name]}`),
  };
  const choices = JSON.stringify(options);
  const previewed =
    last?.text === text && last.environment === environment && last.choices === choices ? last : undefined;
  // Pressing Deploy again after a lost answer must not deploy twice.
  const key = useMemo(newIdempotencyKey, [text, environment, message, choices, previewed]);

  async function preview() {
    const baseVersion = await versionOf(environment);
    setLast({ environment, text, choices, baseVersion, preview: await previewPlan(environment, text, options) });
  }

  async function deploy() {
    const { id } = await deployPlan(
      environment,
      text,
      { ...options, message, baseVersion: previewed?.baseVersion },
      key,
    );
    go(path`/deployments/${id}`);
  }

  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    void action.run(event.submitter?.getAttribute("name") === "deploy" ? deploy : preview);
  }

  /** @param {string} edited */
  function onInput(edited) {
    setText(edited);
    // Faults stay while they are being mended, until their line numbers stop being true.
    if (edited.split("\n").length !== text.split("\n").length) action.clear();
  }

  const { refusal } = action;
  return html`
    <form class="stack" onSubmit=${submit}>
      <div class="fields">
        <label>
          Environment
          <input
            name="environment"
            required=${!named}
            placeholder=${named && `${named} (from the plan)`}
            autocapitalize="off"
            value=${typedEnvironment}
            onInput=${withValue(setEnvironment)}
          />
        </label>
        <label
          >Message (optional) <input name="message" maxlength="1000" value=${message} onInput=${withValue(setMessage)}
        /></label>
        <div class="cluster">
          <button class="button" name="preview" aria-busy=${action.busy}>Preview</button>
          <button class="button primary" name="deploy" aria-busy=${action.busy}>Deploy</button>
        </div>
      </div>
      ${variables.length > 0 && html`<div class="cluster">${variables.map((name) => html`<label key=${name}>${name} <input name=${`var-${name}`} autocapitalize="off" onInput=${withValue((value) => setValues({ ...values, [name]: value }))} value=${Object.hasOwn(values, name) ? values[name] : ""} /></label>`)}</div>`}
      <label class="check"
        ><input type="checkbox" name="prepare" checked=${prepare} onChange=${() => setPrepare(!prepare)} /> Download and
        verify everywhere, then await approval</label
      >
      ${
        refusal &&
        notice(
          "bad",
          html`<strong>${refusal.message}</strong>
            <ul class="faults">
              ${refusal.faults.map((fault) => faultItem(fault, area.current))}
            </ul>`,
        )
      }
      <div role="status" class="unless-empty">${!refusal && last && previewCard(last, last === previewed)}</div>
      ${editor({ text, faults: refusal?.faults ?? [], area, onInput })}
    </form>
  `;
}

/** @param {string} plan */
function environmentNamedIn(plan) {
  try {
    return String(JSON.parse(plan).environment ?? "");
  } catch {
    return /^environment:[ \t]*["']?([^\s"']+)/m.exec(plan)?.[1] ?? "";
  }
}

/** @param {string} plan */
const variablesIn = (plan) => [
  ...new Set([...plan.matchAll(/(?<!\$)\$\{var:([A-Za-z_]\w*)}/g)].map((found) => String(found[1]))),
];

/** @param {string} environment */
async function versionOf(environment) {
  try {
    return (await getEnvironment(environment)).version;
  } catch (failure) {
    if (Refusal.from(failure).status === 404) return 0;
    throw failure;
  }
}

/** @type {(fault: Fault, area: HTMLTextAreaElement | null) => import("../ui/html.js").View} */
const faultItem = ({ line, path: field, message }, area) => html`
  <li>
    ${line !== null && html`<button type="button" class="link" onClick=${() => selectLine(area, line)}>Line ${line}</button>`}
    ${field && html`<code>${field}</code>`} <span>${message}</span>
  </li>
`;

/**
 * @param {Previewed} previewed
 * @param {boolean} current an old one stays, so that the editor does not jump at the first key
 */
function previewCard({ environment, baseVersion, preview }, current) {
  const against =
    baseVersion > 0 ? `Against version ${baseVersion} of ${environment}` : `The first version of ${environment}`;
  const differences = differencesOf(preview);
  /** @type {(label: string, names: string[]) => import("../ui/html.js").View} */
  const footnote = (label, names) => names.length > 0 && html`<p class="row muted">${label}: ${names.join(", ")}</p>`;
  return card(
    "Preview",
    html`
      ${preview.warnings.length > 0 && html`<div class="padded">${warningNotice(preview)}</div>`}
      ${differences.length > 0 ? differenceList(differences) : empty("The plan changes no workload")}
      ${deltaList(preview)} ${checkpointList(preview)}
      ${footnote("Changed only if their source has new content", preview.unresolved)}
      ${footnote("Unchanged", preview.unchanged)} ${footnote("Kept until a purge", preview.keptVolumes.map(volumeName))}
    `,
    current ? against : badge("warning", "Out of date: the plan has changed"),
  );
}
