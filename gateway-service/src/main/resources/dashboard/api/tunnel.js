import { path, Refusal, request } from "./client.js";
import { credential } from "./credential.js";

/** The first bytes of the frames that docs/protocol.md lists. */
const KINDS = {
  KEEP_ALIVE: 0,
  EXEC_IN_TERMINAL: 2,
  STARTED: 4,
  DATA: 5,
  ERROR_OUTPUT: 6,
  RESIZE: 8,
  EXIT: 9,
  FAULT: 10,
};
const MOST_BYTES = 16 << 10;
const UPGRADE_REQUIRED = 426;

/** @typedef {{environment: string, workload: string, replica: string}} Target */
/** @typedef {{rows: number, cols: number}} Size */
/** @typedef {{started: () => void, output: (bytes: Uint8Array) => void, ended: (how: string) => void}} Listener */

/**
 * Runs a command in a terminal beside an instance.
 * @param {Target} target
 * @param {string[]} command
 * @param {Size} size
 * @param {Listener} listener
 */
export async function exec({ environment, workload, replica }, command, size, listener) {
  const route = path`/environments/${environment}/workloads/${workload}/exec`;
  // A browser does not tell why a WebSocket was refused, so the same is first asked without one.
  await request(route, { query: { replica } }).catch((failure) => {
    if (Refusal.from(failure).status !== UPGRADE_REQUIRED) throw failure;
  });
  const address = `${location.origin.replace("http", "ws")}/v1${route}${replica && path`?replica=${replica}`}`;
  const socket = new WebSocket(address, ["slipway", `bearer.${credential.value}`]);
  socket.binaryType = "arraybuffer";
  let ending = "The connection was cut.";
  let started = false;

  /** @type {(kind: number, bytes: Uint8Array) => void} */
  const send = (kind, bytes) => socket.send(Uint8Array.of(kind, ...bytes));
  /** @param {(string | number)[]} texts */
  const encode = (...texts) => new TextEncoder().encode(texts.join("\0"));

  socket.onopen = () => send(KINDS.EXEC_IN_TERMINAL, encode("xterm-256color", size.rows, size.cols, ...command));
  socket.onclose = () => listener.ended(ending);
  socket.onmessage = ({ data }) => {
    const kind = new Uint8Array(data)[0];
    const payload = new Uint8Array(data, 1);
    // A hidden tab's timers are too slow to keep the way open, so it answers the node's signs of life.
    if (kind === KINDS.KEEP_ALIVE) send(KINDS.KEEP_ALIVE, encode());
    if (kind === KINDS.STARTED) {
      started = true;
      listener.started();
    } else if (kind === KINDS.DATA || kind === KINDS.ERROR_OUTPUT) {
      listener.output(payload);
    } else if (kind === KINDS.EXIT || kind === KINDS.FAULT) {
      const text = new TextDecoder().decode(payload);
      ending = kind === KINDS.EXIT ? `It has exited with ${text}.` : `It was cut off: ${text}`;
      socket.close();
    }
  };
  const isOpen = () => started && socket.readyState === WebSocket.OPEN;

  return {
    /** @param {string} text */
    type(text) {
      const bytes = encode(text);
      for (let at = 0; at < bytes.length && isOpen(); at += MOST_BYTES) {
        send(KINDS.DATA, bytes.subarray(at, at + MOST_BYTES));
      }
    },
    /** @param {Size} next */
    resize: (next) => isOpen() && send(KINDS.RESIZE, encode(next.rows, next.cols)),
  };
}
