import htm from "htm";
import { h } from "preact";

const build = htm.bind(h);

/** @type {WeakMap<TemplateStringsArray, TemplateStringsArray>} */
const unwrapped = new WeakMap();

/**
 * htm drops the space around a line break, and the formatter breaks lines wherever HTML allows it.
 * @param {TemplateStringsArray} fixed
 */
function unwrap(fixed) {
  const parts = fixed.map((part) => part.replace(/\s*\n\s*/g, " "));
  parts[0] = parts[0]?.trimStart() ?? "";
  parts[parts.length - 1] = parts.at(-1)?.trimEnd() ?? "";
  const result = Object.assign(parts, { raw: parts });
  unwrapped.set(fixed, result);
  return result;
}

/**
 * Markup with values that stay text. The type checker cannot see into a template, so a view without state is a plain
 * function, and a component is placed with `h(Component, props)`: either way its arguments are checked.
 * @param {TemplateStringsArray} fixed
 * @param {unknown[]} values
 */
export const html = (fixed, ...values) => build(unwrapped.get(fixed) ?? unwrap(fixed), ...values);

/** @typedef {import("preact").ComponentChildren} View */

/**
 * A handler that is given the value of its input, text area or select.
 * @param {(value: string) => void} take
 */
export const withValue = (take) => (/** @type {Event & {currentTarget: {value: string}}} */ event) =>
  take(event.currentTarget.value);
