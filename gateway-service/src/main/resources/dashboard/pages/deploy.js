/** @import { Caller, Fault, Preview } from "../api/shapes" */
/** @import { View } from "../ui/html.js" */
import { h } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { path, Refusal } from "../api/client.js";
import { getSchema } from "../api/editing.js";
import { useAction } from "../live/action.js";
import { go, parameter, useTitle } from "../live/address.js";
import { Edit } from "../live/edit.js";
import { useLoaded } from "../live/polling.js";
import { useStore } from "../live/store.js";
import { mayDeploy } from "../model/access.js";
import { environmentNamedIn, variablesIn } from "../model/plan-text.js";
import { ConfirmButton, Dialog } from "../ui/confirm.js";
import { Editor, selectLine } from "../ui/editor.js";
import { html, withValue } from "../ui/html.js";
import { Others } from "../ui/others.js";
import { checkbox, environmentLink, pageHeading } from "../ui/parts.js";
import { previewCard } from "../ui/preview.js";
import { empty, loaded, notice } from "../ui/states.js";

const PAUSE_IN_TYPING_MS = 400;

/** @param {{caller: Caller}} props */
export function DeployPage({ caller }) {
  const environment = parameter("environment");
  const title = environment ? `Edit ${environment}` : "Deploy a plan";
  useTitle(title);
  return html`
    ${pageHeading({
      title,
      above: environment && html`<a href="/">Environments</a>${environmentLink(environment)}`,
      below: "YAML or JSON. Ctrl+Space suggests keys. A preview shows what would change, and changes nothing.",
    })}
    ${
      mayDeploy(caller)
        ? h(Loader, { subject: caller.subject, environment, version: Number(parameter("version")) || 0 })
        : html`<div class="card">
            ${empty("You cannot deploy", `It needs the role deploy, and you have the role ${caller.role}.`)}
          </div>`
    }
  `;
}

/** @param {{subject: string, environment: string, version: number}} props */
function Loader({ subject, environment, version }) {
  const [edit] = useState(() => new Edit(subject, environment, version));
  useEffect(() => {
    const leave = () => edit.leave();
    addEventListener("pagehide", leave);
    return () => {
      removeEventListener("pagehide", leave);
      edit.load().then(leave, leave);
    };
  }, [edit]);
  return loaded(
    useLoaded(() => edit.load(), []),
    () => h(PlanForm, { edit }),
  );
}

/** @param {{edit: Edit}} props */
function PlanForm({ edit }) {
  const { text, original, environment: typed, message, values, session } = useStore(edit.state);
  const [prepare, setPrepare] = useState(false);
  const [last, setLast] = useState(/** @type {{of: string, preview: Preview} | undefined} */ (undefined));
  const [asking, setAsking] = useState(false);
  const area = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const action = useAction();
  const schema = useLoaded(getSchema, []).data;
  const { environment } = edit;
  const content = JSON.stringify([environment, edit.written]);
  const found = useFaults(edit, content);
  const doubts = doubtsAbout(edit);
  const named = environmentNamedIn(text);

  const preview = async () => setLast({ of: content + prepare, preview: await edit.preview({ message, prepare }) });
  const deploy = async () => go(path`/deployments/${await edit.deploy({ message, prepare })}`);

  async function askOrDeploy() {
    await edit.session();
    if (doubtsAbout(edit).length > 0) setAsking(true);
    else await deploy();
  }

  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    void action.run(event.submitter?.getAttribute("name") === "deploy" ? askOrDeploy : preview);
  }

  /** @param {string} edited */
  function onInput(edited) {
    edit.change({ text: edited, deploymentId: null });
    action.clear();
  }

  /** @param {string} name */
  const variableField = (name) =>
    html`<label key=${name}
      >${name}
      <input
        name=${`var-${name}`}
        autocapitalize="off"
        onInput=${withValue((value) => edit.change({ values: { ...values, [name]: value } }))}
        value=${Object.hasOwn(values, name) ? values[name] : ""}
    /></label>`;

  const { refusal } = action;
  return html`
    <form class="stack" onSubmit=${submit}>
      <div class="fields">
        <label>
          Environment
          <input
            name="environment"
            required=${!named}
            readonly=${edit.fixed !== ""}
            placeholder=${named && `${named} (from the plan)`}
            autocapitalize="off"
            value=${edit.fixed || typed}
            onInput=${withValue((name) => edit.change({ environment: name }))}
          />
        </label>
        <label
          >Message (optional)
          <input
            name="message"
            maxlength="1000"
            value=${message}
            onInput=${withValue((why) => edit.change({ message: why }))}
        /></label>
        <div class="cluster">
          <button class="button" name="preview" aria-busy=${action.busy}>Preview</button>
          <button class="button primary" name="deploy" aria-busy=${action.busy}>Deploy</button>
        </div>
      </div>
      <div class="cluster unless-empty">${variablesIn(text).map(variableField)}</div>
      ${checkbox("prepare", "Download and verify everywhere, then await approval", prepare, setPrepare)}
      <div class="stack unless-empty">
        ${session && h(Others, { ...session, key: session.id, edit, onResolved: action.clear })}
      </div>
      ${!edit.isKept && notice("warning", "This browser has no room to keep the text, so a reload would lose it.")}
      ${doubts.length > 0 && notice("warning", doubts)}
      ${refusal && notice("bad", html`<strong>${refusal.message}</strong> ${faultList(refusal.faults, area.current)}`)}
      <div role="status" class="unless-empty">
        ${!refusal && last && previewCard(last.preview, last.of === content + prepare)}
      </div>
      ${h(Editor, { key: "editor", text, faults: refusal?.faults ?? found, schema, area, onInput })}
      <div role="status" class="unless-empty">${!refusal && found.length > 0 && faultList(found, area.current)}</div>
    </form>
    ${text !== original && html`<div class="cluster">${discardButton(edit)}</div>`}
    ${
      asking &&
      h(Dialog, {
        label: `Deploy to ${environment}`,
        question: `Deploy this plan to ${environment}?`,
        consequence: doubts,
        decline: "Not now",
        look: "danger",
        act: deploy,
        onClose: () => setAsking(false),
      })
    }
  `;
}

/**
 * The gateway's faults, whenever the typing pauses. They stay until the next answer.
 * @param {Edit} edit
 * @param {string} content
 */
function useFaults(edit, content) {
  const [faults, setFaults] = useState(/** @type {Fault[]} */ ([]));
  useEffect(() => {
    let current = true;
    const check = () =>
      (edit.written.text.trim() ? edit.check() : Promise.resolve())
        .then(
          () => [],
          (failure) => Refusal.from(failure).faults,
        )
        .then((found) => current && setFaults(found));
    const timer = setTimeout(check, PAUSE_IN_TYPING_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [edit, content]);
  return faults;
}

/**
 * Why this text may not be meant for this environment as it is now.
 * @param {Edit} edit
 */
function doubtsAbout({ environment, state }) {
  const { text, from, session } = state.value;
  const named = environmentNamedIn(text);
  return [
    named &&
      named !== environment &&
      `The plan says that it is for ${named}, and it would replace the plan of ${environment}.`,
    from !== null &&
      session &&
      from !== session.baseVersion &&
      `This text began as version ${from}, so it undoes what has changed up to version ${session.baseVersion}.`,
  ].flatMap((doubt) => (doubt ? [html`<p>${doubt}</p>`] : []));
}

/** @param {Edit} edit */
const discardButton = (edit) =>
  h(ConfirmButton, {
    label: "Discard changes",
    question: "Discard your changes?",
    consequence: html`<p>The text is dropped, and its session ends.</p>`,
    decline: "Keep them",
    look: "danger",
    act: () => edit.discard().then(() => go(edit.fixed ? path`/environments/${edit.fixed}` : "/")),
  });

/** @type {(faults: Fault[], area: HTMLTextAreaElement | null) => View} */
const faultList = (faults, area) => html`
  <ul class="faults">
    ${faults.map(
      ({ line, path: field, message }) => html`
        <li>
          ${line !== null && html`<button type="button" class="link" onClick=${() => selectLine(area, line)}>Line ${line}</button>`}
          ${field && html`<code>${field}</code>`} <span>${message}</span>
        </li>
      `,
    )}
  </ul>
`;
