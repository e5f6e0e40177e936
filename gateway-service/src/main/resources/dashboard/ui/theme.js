import { html } from "./html.js";

const KEY = "slipway.theme";
const root = document.documentElement;

root.style.colorScheme = localStorage.getItem(KEY) ?? "";

/** Switching back to what the system prefers forgets the choice, so that the page follows the system again. */
function toggle() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
  if (wanted === system) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, wanted);
  root.style.colorScheme = localStorage.getItem(KEY) ?? "";
}

export const themeSwitch = () => html`
  <button
    class="button quiet"
    aria-label="Switch between light and dark"
    title="Switch between light and dark"
    onClick=${toggle}
  >
    <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
      <circle cx="8" cy="8" r="6.25" fill="none" stroke="currentColor" stroke-width="1.5" />
      <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
    </svg>
  </button>
`;
