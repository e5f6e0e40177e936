/** @import { Token } from "../api/shapes" */
import { h } from "preact";
import { useState } from "preact/hooks";
import { createToken, listTokens, revokeToken } from "../api/operating.js";
import { useAction } from "../live/action.js";
import { useTitle } from "../live/address.js";
import { usePolled } from "../live/polling.js";
import { dateAndTime } from "../model/format.js";
import { badge, tag } from "../ui/badges.js";
import { ConfirmButton } from "../ui/confirm.js";
import { CopyableCommand } from "../ui/copyable-command.js";
import { html, withValue } from "../ui/html.js";
import { card, pageHeading, select, timeAgo } from "../ui/parts.js";
import { rows } from "../ui/rows.js";
import { loaded, notice, refusalNotice } from "../ui/states.js";

/** @type {[string, string][]} */
const ROLES = [
  ["read", "read: sees status"],
  ["announce", "announce: also uploads and announces"],
  ["deploy", "deploy: also changes environments"],
  ["admin", "admin: everything"],
];

export function TokensPage() {
  useTitle("Tokens");
  const live = usePolled(listTokens, []);
  return html`
    ${pageHeading({ title: "Tokens", below: "For people, CI and other services" })}
    ${loaded(live, (tokens) => [
      card(
        "Tokens",
        html`${rows(tokens.filter(({ expiresAt }) => !expiresAt).map(row), "No token has been made")}
        ${h(TokenForm, {})}`,
      ),
      card("Browser sign-ins", rows(tokens.filter(({ expiresAt }) => expiresAt).map(row), "Nobody is signed in")),
    ])}
  `;
}

/** @type {(token: Token) => import("../ui/rows.js").Row} */
const row = ({ id, subject, role, environments, createdAt, createdBy, expiresAt }) => ({
  title: subject,
  below: expiresAt ? `Until ${dateAndTime(expiresAt)}` : html`${timeAgo(createdAt)} by ${createdBy}`,
  state: badge("plain", role),
  detail: html`${environments.map(tag)}
    <span class="last"
      >${h(ConfirmButton, {
        key: id,
        label: "Revoke",
        question: `Revoke this ${expiresAt ? "sign-in" : "token"} of ${subject}?`,
        consequence: html`<p>
          It stops working on every gateway, and so do the sign-ins and hooks that were made with it.
        </p>`,
        decline: "Keep it",
        look: "danger",
        act: () => revokeToken(id),
      })}</span
    >`,
});

function TokenForm() {
  const [subject, setSubject] = useState("");
  const [role, setRole] = useState("read");
  const [patterns, setPatterns] = useState("");
  const [made, setMade] = useState(/** @type {Token | undefined} */ (undefined));
  const action = useAction();

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    void action.run(async () => {
      setMade(
        await createToken({ subject: subject.trim(), role, environments: patterns.split(/[\s,]+/).filter(Boolean) }),
      );
      setSubject("");
    });
  }

  return html`
    <form class="card-form stack" onSubmit=${submit}>
      <div class="cluster bottom">
        <label
          >For whom
          <input name="subject" required autocapitalize="off" value=${subject} onInput=${withValue(setSubject)}
        /></label>
        <label>Role ${select("Role", role, ROLES, setRole)}</label>
        <label
          >Environments
          <input
            name="environments"
            required
            autocapitalize="off"
            placeholder="shop, blog-*, or *"
            value=${patterns}
            onInput=${withValue(setPatterns)}
        /></label>
        <button class="button primary" aria-busy=${action.busy}>Create token</button>
      </div>
      ${refusalNotice(action.refusal)}
    </form>
    ${made?.token && html`<div class="card-form stack">${notice("warning", `Copy the token of ${made.subject} now. It is not shown again.`)} ${h(CopyableCommand, { key: made.id, command: made.token })}</div>`}
  `;
}
