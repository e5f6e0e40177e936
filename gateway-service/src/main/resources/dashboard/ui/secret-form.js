import { useState } from "preact/hooks";
import { setSecret } from "../api/routes.js";
import { useAction } from "../live/action.js";
import { html } from "./html.js";
import { notice, refusalNotice } from "./states.js";

/** Checked by the browser, so that a value pasted into the wrong field is less likely to end up in an address. */
const NAME = "[A-Za-z0-9][A-Za-z0-9._\\-]{0,127}";

/**
 * The value is only ever in its field. That is a text area, since a password field drops the line ends of a pasted key.
 * @param {{environment: string}} props
 */
export function SecretForm({ environment }) {
  const [outcome, setOutcome] = useState("");
  const action = useAction();

  /** @param {Event & {currentTarget: HTMLFormElement}} event */
  function submit(event) {
    event.preventDefault();
    const form = event.currentTarget;
    const fields = new FormData(form);
    setOutcome("");
    void action.run(async () => {
      const { name, version } = await setSecret(environment, String(fields.get("secret")), String(fields.get("value")));
      form.reset();
      setOutcome(`${name} is at version ${version}.`);
    });
  }

  return html`
    <form class="stack card-form" autocomplete="off" onSubmit=${submit} onInput=${() => setOutcome("")}>
      <div class="fields">
        <label>
          Name
          <input
            name="secret"
            required
            pattern=${NAME}
            title="Up to 128 letters, digits and . _ -, with a letter or a digit first"
            autocapitalize="off"
          />
        </label>
        <label>
          Value
          <textarea
            name="value"
            class="concealed"
            required
            rows="1"
            spellcheck=${false}
            autocapitalize="off"
          ></textarea>
        </label>
        <button class="button" aria-busy=${action.busy}>Set secret</button>
      </div>
      ${refusalNotice(action.refusal)} ${outcome && notice("good", outcome)}
    </form>
  `;
}
