/** @param {string} plan */
export function environmentNamedIn(plan) {
  try {
    return String(JSON.parse(plan).environment ?? "");
  } catch {
    return /^\uFEFF?["']?environment["']?[ \t]*:[ \t]*["']?([^\s"']+)/m.exec(plan)?.[1] ?? "";
  }
}

/** @param {string} plan */
export const variablesIn = (plan) => [
  ...new Set([...plan.matchAll(/(?<!\$)\$\{var:([A-Za-z_]\w*)}/g)].map((found) => String(found[1]))),
];
