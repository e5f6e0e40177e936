/** @import { FieldChange, Plan, Preview } from "../api/shapes" */

/**
 * @typedef {object} Difference
 * @property {string} workload
 * @property {"added" | "changed" | "removed"} kind
 * @property {FieldChange[]} fields
 * @property {string[]} notes
 */

/**
 * What changes on the way from one plan to another.
 * @param {Plan} before
 * @param {Plan} after
 * @returns {Difference[]}
 */
export function comparePlans(before, after) {
  const [old, next] = [new Map(Object.entries(before.workloads)), new Map(Object.entries(after.workloads))];
  return keysOf(old, next).flatMap((workload) => {
    const [was, is] = [new Map(flatten(old.get(workload) ?? {})), new Map(flatten(next.get(workload) ?? {}))];
    const fields = keysOf(was, is)
      .map((path) => ({ path, before: was.get(path) ?? null, after: is.get(path) ?? null }))
      .filter((field) => field.before !== field.after);
    const kind = !old.has(workload) ? "added" : next.has(workload) ? "changed" : "removed";
    return fields.length > 0 ? [{ workload, kind, fields, notes: [] }] : [];
  });
}

/**
 * A dry run's answer in the same form.
 * @param {Preview} preview
 * @returns {Difference[]}
 */
export function differencesOf(preview) {
  return /** @type {const} */ (["added", "changed", "removed"]).flatMap((kind) =>
    preview[kind].map((workload) => {
      const change = preview.changes.find((candidate) => candidate.workload === workload);
      const restart = kind === "changed" && change ? [change.restarts ? "restarts it" : "no restart"] : [];
      return { workload, kind, fields: change?.fields ?? [], notes: [...restart, ...(change?.notes ?? [])] };
    }),
  );
}

/** @type {(one: Map<string, unknown>, other: Map<string, unknown>) => string[]} */
const keysOf = (one, other) => [...new Set([...other.keys(), ...one.keys()])];

/**
 * A list is one value, since its order matters and its items have no names.
 * @param {unknown} value
 * @returns {[string, string][]}
 */
function flatten(value, path = "") {
  const entries = typeof value === "object" && value !== null && !Array.isArray(value) ? Object.entries(value) : [];
  if (entries.length > 0 || path === "") {
    return entries.flatMap(([key, inner]) => flatten(inner, path ? `${path}.${key}` : key));
  }
  return [[path, typeof value === "string" ? value : JSON.stringify(value)]];
}
