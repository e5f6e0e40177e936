/** @typedef {{number: number, time: string, instance: string, origin: "output" | "node" | "gap", text: string}} LogLine */

const FORM = /^(\S+) (\S+) \S+ ([|*!]) ?(.*)$/s;

/**
 * @param {string} line
 * @param {number} number
 * @returns {LogLine}
 */
export function parseLogLine(line, number) {
  const [, time = "", instance = "", mark, text = line] = FORM.exec(line) ?? [];
  return { number, time, instance, origin: mark === "*" ? "node" : mark === "!" ? "gap" : "output", text };
}
