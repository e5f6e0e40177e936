/** @import { Schema } from "../api/shapes" */

/** @typedef {{label: string, insert: string, description: string}} Suggestion */

/** Stands in a path for an item of a list. */
const ITEM = "-";

/**
 * The keys or values that may go where the caret is. A text that is being typed seldom parses, so this goes by the
 * indentation above the caret and the brackets before it.
 * @param {Schema} schema
 * @param {string} text
 * @param {number} caret
 * @returns {{typed: string, items: Suggestion[]}}
 */
export function suggestionsAt(schema, text, caret) {
  const above = text.slice(0, caret).split("\n");
  const line = above.pop() ?? "";
  const typed = /[\w-]*$/.exec(line)?.[0] ?? "";
  const inLine = pathInLine(line.slice(0, line.length - typed.length));
  if (!inLine || /^[\w:-]/.test(text.slice(caret))) return { typed, items: [] };

  const indent = line.search(/[^ ]|$/);
  const schemas = [...pathAbove(above, indent, inLine.path[0] === ITEM), ...inLine.path].reduce(
    (outer, step) => outer.flatMap((each) => formsOf(schema, childOf(each, step))),
    [schema],
  );
  const below = text.slice(caret).split("\n").slice(1);
  const taken =
    inLine.path.length > 0 ? inLine.keys : [above.toReversed(), below].flatMap((side) => keysAt(side, indent));
  const items = schemas.flatMap((each) =>
    inLine.isValue
      ? (each.enum ?? []).map((value) => ({ label: String(value), insert: String(value), description: "" }))
      : Object.entries(each.properties ?? {})
          .filter(([key]) => !taken.includes(key))
          .map(([key, value]) => ({
            label: key,
            insert: `${key}: `,
            description: formsOf(schema, value).find((form) => form.description)?.description ?? "",
          })),
  );
  return { typed, items: items.filter(({ label, insert }) => label.startsWith(typed) && insert !== typed) };
}

/**
 * Null inside a comment or quotes, or behind the start of a value.
 * @param {string} start of the line
 */
function pathInLine(start) {
  /** @type {{steps: string[], keys: string[]}[]} */
  const open = [{ steps: /^ *- /.test(start) ? [ITEM] : [], keys: [] }];
  let key = "";
  let behindText = false;
  for (const [token] of start.replace(/^ *- /, "").matchAll(/"[^"]*"|'[^']*'|[\w./-]+:(?= |$)|[^\s{}[\],]+|\S/g)) {
    if (/^#|^["'][^"']*$/.test(token)) return null;
    behindText = !/^[{[,]$|:$/.test(token);
    if (token === "{" || token === "[")
      open.push({ steps: [key, token === "[" ? ITEM : ""].filter(Boolean), keys: [] });
    if (token === "}" || token === "]") open.pop();
    key = token.endsWith(":") ? token.slice(0, -1) : behindText ? key : "";
    if (token.endsWith(":")) open.at(-1)?.keys.push(key);
  }
  if (behindText || start.endsWith(":")) return null;
  const path = [...open.flatMap(({ steps }) => steps), ...(key ? [key] : [])];
  return { path, isValue: key !== "", keys: open.at(-1)?.keys ?? [] };
}

/**
 * @param {string[]} lines
 * @param {number} indent
 * @param {boolean} isItem a list may stand right below its key
 */
function pathAbove(lines, indent, isItem) {
  /** @type {string[]} */
  const path = [];
  let inside = indent;
  let inList = isItem;
  for (const line of lines.toReversed()) {
    const [, spaces = "", dash = "", key] = /^( *)(- +)?["']?([\w./-]+)["']?:( |$)/.exec(line) ?? [];
    if (key === undefined || spaces.length >= inside + Number(inList && !dash)) continue;
    if (!dash || spaces.length + dash.length < inside) path.unshift(key);
    if (dash) path.unshift(ITEM);
    inside = spaces.length;
    inList = dash !== "";
  }
  return path;
}

/**
 * The keys with that indent, up to the first line with less.
 * @param {string[]} lines
 * @param {number} indent
 */
function keysAt(lines, indent) {
  const written = lines.filter((line) => !/^ *(#|$)/.test(line));
  const end = written.findIndex((line) => line.search(/[^ ]/) < indent);
  return written
    .slice(0, end < 0 ? undefined : end)
    .flatMap((line) => /^([\w-]+):/.exec(line.slice(indent))?.[1] ?? []);
}

/** @type {(schema: Schema, step: string) => Schema | undefined} */
const childOf = ({ items, properties = {}, additionalProperties }, step) =>
  step === ITEM ? items : Object.hasOwn(properties, step) ? properties[step] : additionalProperties || undefined;

/** @type {(root: Schema, schema: Schema | undefined) => Schema[]} */
const formsOf = (root, schema) =>
  schema
    ? [
        schema,
        ...formsOf(root, root.$defs?.[schema.$ref?.split("/").pop() ?? ""]),
        ...(schema.anyOf ?? []).flatMap((form) => formsOf(root, form)),
      ]
    : [];
