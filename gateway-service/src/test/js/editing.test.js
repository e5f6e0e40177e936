import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { suggestionsAt } from "../../main/resources/dashboard/model/completion.js";
import { compareLines } from "../../main/resources/dashboard/model/line-diff.js";
import { environmentNamedIn } from "../../main/resources/dashboard/model/plan-text.js";

const SCHEMA = "../../../../model/src/main/resources/dev/slipway/model/plan.schema.json";
const schema = JSON.parse(readFileSync(new URL(SCHEMA, import.meta.url), "utf8"));

/** The caret is at the bar. */
const offered = (text) =>
  suggestionsAt(schema, text.replace("|", ""), text.indexOf("|")).items.map(({ label }) => label);
const inWeb = (lines) => offered(`workloads:\n  db:\n    node: a\n  # The shop.\n  web:\n${lines}`);

test("keys are suggested by their place, without those that are there", () => {
  assert.deepEqual(offered("w|"), ["workloads"]);
  assert.deepEqual(inWeb("    no|"), ["node", "nodeLabels"]);
  assert.deepEqual(inWeb("    no|\n    node: b"), ["nodeLabels"]);
  assert.deepEqual(inWeb("    health:\n      st|"), ["startTimeout"]);
  assert.deepEqual(offered("overrides:\n  prod:\n    workloads:\n      web:\n        repl|"), ["replicas"]);
});

test("brackets and lists are followed", () => {
  assert.deepEqual(inWeb("    ports: {http: {published: 80}, admin: {st|}}"), ["stable"]);
  assert.deepEqual(inWeb("    update: {waves: [{share: 10%, |"), ["nodeLabels", "approve", "bake"]);
  assert.deepEqual(inWeb("    update:\n      waves:\n      - share: 10%\n      - ba|"), ["bake"]);
  assert.deepEqual(inWeb("    update:\n      waves:\n        - share: 10%\n          ap|"), ["approve"]);
});

test("values are suggested where there are few, and nothing where the user chooses", () => {
  assert.deepEqual(inWeb("    type: c|"), ["container"]);
  assert.deepEqual(inWeb("    init: |"), ["true", "false"]);
  for (const lines of [
    "    type: vm|",
    "    env:\n      n|",
    "    # no|",
    '    command: ["a, no|',
    "  no|",
    "    constructor:\n      n|",
  ]) {
    assert.deepEqual(inWeb(lines), [], lines);
  }
});

test("only the changed lines of a file are marked, and what is far from them is left out", () => {
  const show = (before, after) =>
    compareLines(before, after)
      .map(({ kind, text }) => `${kind[0]}${text}`)
      .join(" ");
  const file = (letters) => [...letters].join("\n");

  assert.equal(show(file("abcdefghijklm"), file("abcdXfghijkm")), "s… sc sd re aX sf sg s… sj sk rl sm");
  assert.equal(show("calm", "wild"), "rcalm awild");
  assert.equal(show(file("ab"), file("aab")), "sa aa sb");
});

test("a plan's environment is found however it is written", () => {
  for (const plan of ["\uFEFFenvironment: shop\r\n", "# a\n'environment' : \"shop\" # b", '{"environment": "shop"}']) {
    assert.equal(environmentNamedIn(plan), "shop");
  }
});
