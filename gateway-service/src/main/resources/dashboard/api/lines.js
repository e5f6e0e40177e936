import { request } from "./client.js";

/**
 * Reads a response as it arrives, and yields the whole lines of each piece. It yields none first, once it is open.
 * `EventSource` cannot send a token, so event streams are read this way too.
 * @param {string} route
 * @param {import("./client.js").Options & {signal: AbortSignal}} options
 * @param {number} silenceMs how long nothing may arrive before the connection counts as dead
 * @returns {AsyncGenerator<string[]>}
 */
export async function* readLines(route, options, silenceMs) {
  const dead = new AbortController();
  const arm = () => setTimeout(() => dead.abort(), silenceMs);
  let watchdog = arm();
  try {
    const response = await request(route, { ...options, signal: AbortSignal.any([options.signal, dead.signal]) });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    yield [];
    let rest = "";
    for (let piece; (piece = await reader?.read()) && !piece.done;) {
      clearTimeout(watchdog);
      watchdog = arm();
      const lines = (rest + piece.value).split("\n");
      rest = lines.pop() ?? "";
      yield lines;
    }
  } finally {
    clearTimeout(watchdog);
    dead.abort();
  }
}
