import assert from "node:assert/strict";
import { test } from "node:test";

Object.assign(globalThis, {
  localStorage: { getItem: () => "secret" },
  location: { origin: "http://gateway.invalid" },
  addEventListener: () => {},
});
const { json } = await import("../../main/resources/dashboard/api/client.js");

/** Gives these answers in order, the last one for ever, and notes each pause instead of making it. */
function script(context, ...answers) {
  const pauses = [];
  context.mock.method(globalThis, "setTimeout", (resume, ms) => resume(pauses.push(ms)));
  const fetched = context.mock.method(globalThis, "fetch", async () => {
    const [status, body] = answers.length > 1 ? answers.shift() : answers[0];
    return { ok: status === 200, status, headers: new Map([["Retry-After", "3"]]), json: async () => body };
  });
  return { pauses, fetched: fetched.mock };
}

test("a request that is told to slow down waits as long as it was asked, and goes on", async (context) => {
  const { pauses, fetched } = script(context, [429, { limit: "requests-per-second" }], [200, { id: "d1" }]);

  assert.deepEqual(await json("/x", { method: "POST", body: "plan" }), { id: "d1" });
  assert.deepEqual(pauses, [3000]);
  assert.equal(fetched.calls[1].arguments[1].body, "plan");
});

test("it does not wait for ever", async (context) => {
  const { pauses } = script(context, [429, { limit: "open-streams", detail: "Too many." }]);

  await assert.rejects(json("/x"), { status: 429, message: "Too many." });
  assert.equal(pauses.length, 9);
});

test("a full queue is reported at once", async (context) => {
  const { pauses } = script(context, [429, { limit: "queued-deployments", detail: "Full." }]);

  await assert.rejects(json("/x"), { message: "Full." });
  assert.deepEqual(pauses, []);
});
