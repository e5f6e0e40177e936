/** @import { Caller } from "../api/shapes" */
import { useLayoutEffect, useRef } from "preact/hooks";
import { signOut } from "../api/sign-in.js";
import { usePulse } from "../live/polling.js";
import { isAdminOfAll, mayDeploy } from "../model/access.js";
import { html } from "./html.js";
import { notice } from "./states.js";
import { themeSwitch } from "./theme.js";

const SECTIONS = [
  { name: "Environments", href: "/", pattern: /^\/($|environments)/ },
  { name: "Deployments", href: "/deployments", pattern: /^\/deployments/ },
  { name: "Nodes", href: "/nodes", pattern: /^\/nodes/ },
  { name: "Fleet", href: "/fleet", pattern: /^\/fleet/ },
];

const FOR_DEPLOYERS = [
  { name: "Notifications", href: "/notifications", pattern: /^\/notifications/ },
  { name: "Audit", href: "/audit", pattern: /^\/audit/ },
];

const FOR_ADMINS = [{ name: "Tokens", href: "/tokens", pattern: /^\/tokens/ }];

export const brand = () =>
  html`<a class="brand" href="/"><img src="/assets/icon.svg" alt="" width="26" height="26" />Slipway</a>`;

/** @param {{caller: Caller | undefined, pathname: string, page: import("./html.js").View}} props */
export function Shell({ caller, pathname, page }) {
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  const shown = useRef(pathname);
  const { isStale, hangs } = usePulse();
  const sections = [
    ...SECTIONS,
    ...(caller && mayDeploy(caller) ? FOR_DEPLOYERS : []),
    ...(caller && isAdminOfAll(caller) ? FOR_ADMINS : []),
  ];
  // As after loading a page: the link that had the focus may be gone, and reading starts at the top.
  useLayoutEffect(() => {
    if (shown.current === pathname) return;
    shown.current = pathname;
    if (main.current?.contains(document.activeElement)) return;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [pathname]);

  return html`
    <button class="button skip" onClick=${() => main.current?.focus()}>Skip to the content</button>
    <header class="top">
      <div>
        ${brand()}
        <nav class="tabs" aria-label="Sections">
          ${sections.map(({ name, href, pattern }) => html`<a href=${href} aria-current=${pattern.test(pathname) ? "page" : undefined}>${name}</a>`)}
        </nav>
        <div class="account">
          ${caller && html`<span class="muted clipped" title="Role: ${caller.role}">${caller.subject}</span>`}
          ${themeSwitch()}
          <button class="button quiet" onClick=${signOut}>Sign out</button>
        </div>
      </div>
    </header>
    <main ref=${main} class="stack" tabindex="-1">
      ${isStale && notice("warning", html`<strong>Kafka is away.</strong> This may be out of date, and nothing can be changed until it is back.`)}
      ${hangs && notice("warning", html`<strong>Disconnected.</strong> The gateway does not answer. This is the last known state; trying again.`)}
      <div class="stack ${hangs ? "outdated" : ""}">${page}</div>
    </main>
  `;
}
