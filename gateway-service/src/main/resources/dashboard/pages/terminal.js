import { useEffect, useRef, useState } from "preact/hooks";
import { Refusal } from "../api/client.js";
import { exec } from "../api/tunnel.js";
import { parameter, useTitle } from "../live/address.js";
import { html } from "../ui/html.js";

const SHELL = ["sh", "-c", "command -v bash >/dev/null && exec bash; exec sh"];
const FONT = { fontFamily: "ui-monospace, 'DejaVu Sans Mono', monospace", fontSize: 14 };
const SCROLLBAR_PX = 18;

/** A shell beside an instance. It starts only when asked to, so that a link alone runs nothing. */
export function TerminalPage() {
  const target = {
    environment: parameter("environment"),
    workload: parameter("workload"),
    replica: parameter("replica"),
  };
  const name = `${target.workload}${target.replica && `/${target.replica}`} in ${target.environment}`;
  useTitle(name);
  const pane = useRef(/** @type {HTMLElement | null} */ (null));
  const [attempt, setAttempt] = useState(0);
  const [status, setStatus] = useState({
    open: false,
    text: "It runs with the instance's rights, and is noted in the audit trail.",
  });

  useEffect(() => {
    if (attempt === 0 || !pane.current) return undefined;
    setStatus({ open: true, text: "Waiting for the node…" });
    const opening = open(pane.current, target, (text, isOpen) => setStatus({ open: isOpen, text }));
    return () => void opening.then((close) => close());
  }, [attempt]);

  return html`
    <main class="terminal-page">
      <link rel="stylesheet" href="/assets/lib/xterm.css" />
      <header class="cluster">
        <h1>${name}</h1>
        <p role="status" class="muted">${status.text}</p>
        ${!status.open && html`<button class="button primary last" autofocus onClick=${() => setAttempt(attempt + 1)}>Open a shell</button>`}
      </header>
      <div ref=${pane}></div>
    </main>
  `;
}

/**
 * Gives the way to clear it away, once it has ended.
 * @param {HTMLElement} pane
 * @param {import("../api/tunnel.js").Target} target
 * @param {(text: string, isOpen: boolean) => void} report
 */
async function open(pane, target, report) {
  /** @type {{dispose: () => void}[]} */
  const parts = [];
  try {
    const terminal = await emulatorIn(pane, parts);
    const tunnel = await exec(target, SHELL, terminal, {
      started() {
        report("Type exit to end it.", true);
        tunnel.resize(terminal);
        terminal.focus();
      },
      output: (bytes) => terminal.write(bytes),
      ended: (how) => report(how, false),
    });
    terminal.onData(tunnel.type);
    terminal.onResize(tunnel.resize);
  } catch (failure) {
    report(Refusal.from(failure).message, false);
  }
  return () => parts.forEach((part) => part.dispose());
}

/**
 * @param {HTMLElement} pane
 * @param {{dispose: () => void}[]} parts
 */
async function emulatorIn(pane, parts) {
  // It is no module, and leaves its class on the window.
  await import(new URL("/assets/lib/xterm.js", location.origin).href);
  /** @type {typeof import("xterm").Terminal} */
  const Terminal = Reflect.get(window, "Terminal");
  const terminal = new Terminal({ ...FONT, rendererType: "dom", screenReaderMode: true });
  terminal.open(pane);
  const fitting = new ResizeObserver(() => {
    const screen = pane.querySelector(".xterm-screen")?.getBoundingClientRect();
    if (!screen?.width || !screen.height) return;
    const cols = Math.floor(((pane.clientWidth - SCROLLBAR_PX) * terminal.cols) / screen.width);
    terminal.resize(Math.max(2, cols), Math.max(1, Math.floor((pane.clientHeight * terminal.rows) / screen.height)));
  });
  fitting.observe(pane);
  parts.push(terminal, { dispose: () => fitting.disconnect() });
  return terminal;
}
