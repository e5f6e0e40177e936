import assert from "node:assert/strict";
import { test } from "node:test";
import { comparePlans } from "../../main/resources/dashboard/model/diff.js";
import { versionSummary } from "../../main/resources/dashboard/model/fleet.js";
import { bytes, duration, exitCause, saving, transfer } from "../../main/resources/dashboard/model/format.js";
import { downloadAndJoinCommand, obstacleAt, parseLabels } from "../../main/resources/dashboard/model/joining.js";
import { eventParser } from "../../main/resources/dashboard/model/sse.js";
import { stepsOf, timeByStage, tracksOf } from "../../main/resources/dashboard/model/stages.js";

/** The spans of one instance that reached each stage at the given millisecond. */
function spans(reached, until = 100) {
  const events = Object.entries(reached).map(([stage, ms]) => ({
    workload: "web",
    replica: 0,
    generation: 1,
    stage,
    time: new Date(ms).toISOString(),
  }));
  return tracksOf(events, until).get("web/0/1").spans;
}

const steps = (stage, reached, ended = false) =>
  stepsOf({ stage, role: "NEW" }, spans(reached), ended).map((step) => `${step.stage} ${step.state}`);

test("steps show what has happened, and only those to come that are certain", () => {
  assert.deepEqual(steps("UNPACKING", { DOWNLOADING: 0, UNPACKING: 10 }), [
    "DOWNLOADING done",
    "UNPACKING current",
    "STARTING ahead",
    "RUNNING ahead",
  ]);
});

test("a failure marks the stage in which it happened", () => {
  assert.deepEqual(steps("FAILED", { DOWNLOADING: 0, STARTING: 5, FAILED: 9, STOPPED: 12 }, true), [
    "DOWNLOADING done",
    "STARTING failed",
  ]);
  assert.deepEqual(steps("FAILED", { DOWNLOADING: 0, STOPPING: 9, STOPPED: 12 }, true), ["DOWNLOADING failed"]);
});

test("a stage that a cancel cut short is not shown as done", () => {
  assert.deepEqual(steps("STOPPED", { DOWNLOADING: 0, STOPPED: 9 }, true), ["DOWNLOADING halted", "STOPPED done"]);
});

test("running takes a job's time, and not a service's", () => {
  assert.deepEqual(timeByStage(spans({ STARTING: 0, RUNNING: 5, STOPPED: 50 })), [{ stage: "STARTING", ms: 5 }]);
  assert.deepEqual(timeByStage(spans({ RUNNING: 5, COMPLETED: 50 })), [{ stage: "RUNNING", ms: 45 }]);
});

test("time that instances spend side by side counts once", () => {
  const both = [...spans({ DOWNLOADING: 0, RUNNING: 30 }), ...spans({ DOWNLOADING: 10, RUNNING: 40 })];
  assert.deepEqual(timeByStage(both), [{ stage: "DOWNLOADING", ms: 40 }]);
});

test("plans differ by workload and field, whatever the workloads are called", () => {
  const before = { workloads: { web: { env: { A: "1" }, args: ["x"] }, db: { replicas: 1 }, same: { replicas: 2 } } };
  const after = {
    workloads: { web: { env: { A: "" }, args: ["x"] }, constructor: { ports: { http: {} } }, same: { replicas: 2 } },
  };
  assert.deepEqual(
    comparePlans(before, after).map(({ workload, kind, fields }) => [workload, kind, fields]),
    [
      ["web", "changed", [{ path: "env.A", before: "1", after: "" }]],
      ["constructor", "added", [{ path: "ports.http", before: null, after: "{}" }]],
      ["db", "removed", [{ path: "replicas", before: "1", after: null }]],
    ],
  );
});

test("an event may arrive in pieces, and a heartbeat is none", () => {
  const parse = eventParser();
  assert.deepEqual(parse([": heartbeat", "", "id: 4", "event: stage"]), []);
  assert.deepEqual(parse(["data: {}", ""]), [{ name: "stage", data: "{}" }]);
});

test("figures round into the next unit, and what is unknown is left out", () => {
  assert.deepEqual([0, 1023, 1024, 1048575].map(bytes), ["0 B", "1023 B", "1.0 KiB", "1.0 MiB"]);
  assert.deepEqual([-5, 999.7, 59_600, 3_600_000].map(duration), ["0 ms", "1.0 s", "1 min 0 s", "1 h 0 min"]);
  assert.equal(transfer({ bytes: 2048, totalBytes: null, bytesPerSecond: 512, etaSeconds: null }), "2.0 KiB · 512 B/s");
  assert.equal(saving({ bytes: 943_718, wholeBytes: 45_088_768 }), "922 KiB of 43.0 MiB");
});

test("curl is given the pin only for https, and what a shell would expand is quoted", () => {
  const invite = { url: "https://a.example:7443", token: "slipway_1", curlPin: "sha256//a+b=" };

  assert.equal(
    downloadAndJoinCommand(invite),
    "curl -f -k --pinnedpubkey sha256//a+b= https://a.example:7443/node.tar.gz | tar xz && " +
      "slipway-node/bin/slipway node --join https://a.example:7443 --invite slipway_1 --data ~/slipway-data",
  );
  assert.match(downloadAndJoinCommand({ ...invite, url: "http://[::1]:1" }), /^curl -f 'http:\/\/\[::1]:1\/node/);
});

test("an address that other machines cannot join is told apart", () => {
  assert.match(obstacleAt("https://127.0.0.1:7443"), /own machine/);
  assert.match(obstacleAt("http://a.example"), /only over https/);
  assert.equal(obstacleAt("https://localhost.example"), undefined);
});

test("labels are separated by commas or spaces", () => {
  assert.deepEqual(parseLabels(" region = eu,disk=ssd a=b=c "), { region: "eu", disk: "ssd", a: "b=c" });
  assert.deepEqual(parseLabels("gpu=, a=b"), { gpu: "", a: "b" });
  assert.deepEqual(parseLabels(""), {});
  assert.equal(parseLabels("region=eu, ssd"), undefined);
});

test("an exit is told by its cause", () => {
  assert.equal(exitCause({ reason: "EXITED", code: 0, signal: null }), "exited with 0");
  assert.equal(exitCause({ reason: "SIGNALLED", code: null, signal: "SIGSEGV" }), "killed by SIGSEGV");
  assert.equal(exitCause({ reason: "OUT_OF_MEMORY", code: null, signal: "SIGKILL" }), "out of memory");
  assert.equal(exitCause({ reason: "VANISHED", code: null, signal: null }), "found gone");
});

test("each node counts once, whether it has instances or is only behind", () => {
  const on = (...nodes) => nodes.map((node) => ({ node }));
  const summary = (version, instances, behind) => versionSummary({ version, instances, behind });
  assert.equal(summary(12, on("a", "a", "b", null), on("b", "c")), "1 of 3 nodes on version 12");
  assert.equal(summary(12, on("a"), on("a")), "0 of 1 node on version 12");
  assert.equal(summary(12, on("a", "a"), []), "Version 12");
  assert.equal(summary(0, on("a", "b"), []), "");
});

test("a stage lasts as long as its node says, however late the reports come and whatever its clock shows", () => {
  const at = (seconds) => new Date(seconds * 1000).toISOString();
  const events = [
    ["DOWNLOADING", 1, 5000],
    ["HEALTH_CHECKING", 27, 5007],
    ["RUNNING", 27, 5010],
  ].map(([stage, heard, told]) => ({
    workload: "web",
    replica: 0,
    generation: 1,
    node: "far",
    stage,
    time: at(heard),
    nodeTime: at(told),
  }));

  assert.deepEqual(tracksOf(events, 30_000).get("web/0/1").spans, [
    { stage: "DOWNLOADING", start: 1000, end: 8000 },
    { stage: "HEALTH_CHECKING", start: 8000, end: 11_000 },
    { stage: "RUNNING", start: 11_000, end: 11_000 },
  ]);
});
