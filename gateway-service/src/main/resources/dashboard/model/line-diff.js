/** @typedef {{kind: "same" | "removed" | "added" | "skipped", text: string}} DiffLine */

const CONTEXT = 2;

/** Beyond this, the middle of a file counts as replaced whole. */
const MOST_CELLS = 4_000_000;

/**
 * The lines that differ, with a few around them.
 * @param {string} before
 * @param {string} after
 * @returns {DiffLine[]}
 */
export function compareLines(before, after) {
  const all = align(before.split("\n"), after.split("\n"));
  const isNear = (/** @type {number} */ index) =>
    all.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(({ kind }) => kind !== "same");
  return all.flatMap((line, index) =>
    isNear(index)
      ? [line]
      : index === 0 || isNear(index - 1)
        ? [{ kind: /** @type {const} */ ("skipped"), text: "…" }]
        : [],
  );
}

/**
 * By a longest common subsequence of what lies between their common start and end.
 * @param {string[]} old
 * @param {string[]} next
 */
function align(old, next) {
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const [was, is] = [old.slice(head, old.length - tail), next.slice(head, next.length - tail)];

  const width = is.length + 1;
  const affordable = (was.length + 1) * width <= MOST_CELLS;
  const table = new Uint16Array(affordable ? (was.length + 1) * width : 0);
  /** @type {(i: number, j: number) => number} */
  const common = (i, j) => table[i * width + j] ?? 0;
  for (let i = was.length - 1; i >= 0 && affordable; i--) {
    for (let j = is.length - 1; j >= 0; j--) {
      table[i * width + j] = was[i] === is[j] ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }

  /** @type {(kind: DiffLine["kind"], text?: string) => DiffLine} */
  const line = (kind, text = "") => ({ kind, text });
  const lines = old.slice(0, head).map((text) => line("same", text));
  for (let i = 0, j = 0; i < was.length || j < is.length;) {
    if (was[i] === is[j]) {
      lines.push(line("same", was[i++]));
      j++;
    } else if (i < was.length && (j === is.length || common(i + 1, j) >= common(i, j + 1))) {
      lines.push(line("removed", was[i++]));
    } else {
      lines.push(line("added", is[j++]));
    }
  }
  return [...lines, ...old.slice(old.length - tail).map((text) => line("same", text))];
}
