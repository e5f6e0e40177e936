package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Size;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeployTest {

    private static final String QUEUED =
            "{'id':'d1','environment':'shop','kind':'DEPLOY','state':'QUEUED','revision':0}";
    private static final String SUCCEEDED = status(
            "'state':'SUCCEEDED','version':4,'instances':[{'workload':'web','replica':0,"
                    + "'node':'a','stage':'RUNNING','role':'NEW','addresses':{'http':'127.0.0.1:81','pg':'127.0.0.1:82'}}]");

    @TempDir
    Path folder;

    private ScriptedGateway gateway;
    private String plan;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
        plan = Files.writeString(folder.resolve("plan.yaml"), "environment: shop\nworkloads: {web: {command: [app]}}\n")
                .toString();
    }

    @AfterEach
    void stop() {
        gateway.close();
    }

    @Test
    void aSuccessEndsWithTheAppsAddressesInPlainLines() {
        var result = gateway.answer(202, QUEUED)
                .answer(200, stage(1, "STARTING") + SUCCEEDED)
                .run("deploy", plan, "-m", "a & b", "--base-version", "3", "--refresh", "--purge");

        assertThat(result.code()).isZero();
        assertThat(result.out())
                .doesNotContain("\033")
                .contains("web/0 on a  STARTING")
                .endsWith("""
                SUCCEEDED: shop is at version 4
                  web/0  http://127.0.0.1:81
                  web/0  pg 127.0.0.1:82
                """);
        assertThat(gateway.requests.get(0).line())
                .isEqualTo(
                        "POST /v1/environments/shop/deployments?message=a%20%26%20b&refresh=true&purge=true&baseVersion=3");
    }

    @Test
    void everyTryOfOneRequestCarriesTheSameKey() {
        var result = gateway.answer(503, "{'title':'Kafka is away'}")
                .cutAfter("{'id':")
                .answer(202, QUEUED)
                .run("deploy", plan, "--detach");

        assertThat(result.out()).isEqualTo("d1\n");
        assertThat(gateway.requests).hasSize(3);
        assertThat(gateway.requests.stream()
                        .map(request -> request.headers().getFirst("Idempotency-Key"))
                        .distinct())
                .singleElement()
                .isNotNull();
    }

    @Test
    void whenToldToSlowDownItWaitsAndGoesOn() {
        var result = gateway.answer(429, "{'detail':'Too fast.','limit':'requests-per-second'}")
                .answer(202, QUEUED)
                .answer(429, "{'detail':'Too many.','limit':'open-streams-per-token'}")
                .answer(200, SUCCEEDED)
                .run("deploy", plan);

        assertThat(result.code()).isZero();
        assertThat(result.err()).contains("slow down");
    }

    @Test
    void aFullQueueIsReportedAtOnce() {
        var result = gateway.answer(429, "{'detail':'The queue is full.','limit':'queued-deployments'}")
                .run("deploy", plan);

        assertThat(result.err()).isEqualTo("slipway: The queue is full.\n");
        assertThat(gateway.requests).hasSize(1);
    }

    @Test
    void watchingResumesBehindTheLastWholeEvent() {
        var result = gateway.answer(202, QUEUED)
                .cutAfter(stage(1, "DOWNLOADING") + "id:2\nevent:stage\ndata:{'sta")
                .answer(503, "")
                .answer(200, stage(2, "STARTING") + SUCCEEDED)
                .run("deploy", plan);

        assertThat(result.code()).isZero();
        assertThat(result.out()).containsOnlyOnce("DOWNLOADING").containsOnlyOnce("STARTING");
        assertThat(gateway.requests.get(3).headers().getFirst("Last-Event-ID")).isEqualTo("1");
    }

    @Test
    void aFailureShowsItsCauseAndCannotControlTheTerminal() {
        String failed = status(
                "'state':'FAILED','rollback':'RESTORED','error':{'code':'EXITED','workload':'web','replica':0,"
                        + "'node':'a','message':'exit 42\\n\\u001b[31mno database\\u001b]0;title\\u0007\\u001bc\\u009b2J\\u202e'}");

        var result = gateway.answer(202, QUEUED).answer(200, failed).run("deploy", plan);

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out()).contains("""
                FAILED: shop was not deployed
                  EXITED  web/0 on a
                  exit 42
                  no database?c?2J?
                The previous version is back.
                """);
    }

    @Test
    void jsonIsTheOnlyOutputAndIsPrintableAscii() {
        var result = gateway.answer(202, QUEUED)
                .answer(200, stage(1, "STARTING") + status("'state':'CANCELLED','message':'ü\\u009b\\u007f'"))
                .runOn(Optional.of(new Size(80, 24)), "deploy", plan, "--json");

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out()).matches("\\{[ -~\n]*}\n");
        assertThat(Json.tryParse(result.out().getBytes(UTF_8)).orElseThrow().text("message"))
                .isEqualTo("ü\u009b\u007f");
    }

    @Test
    void aTerminalGetsColourUnlessNoColorIsSet() {
        Optional<Size> screen = Optional.of(new Size(80, 24));
        var coloured = gateway.answer(202, QUEUED).answer(200, SUCCEEDED).runOn(screen, "deploy", plan);
        gateway.environment.put("NO_COLOR", "1");
        var plain = gateway.answer(202, QUEUED).answer(200, SUCCEEDED).runOn(screen, "deploy", plan);

        assertThat(coloured.out()).contains("\033[32mRUNNING");
        assertThat(plain.out()).contains("web/0  a  RUNNING").doesNotContainPattern("\\e\\[\\d*m");
    }

    @Test
    void faultsAreShownAtTheirFileAndLine() {
        var result = gateway.answer(
                        422,
                        "{'title':'Invalid','errors':[{'path':'workloads.web.helth','line':4,'message':'unknown key'}]}")
                .run("deploy", plan);

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.err()).contains(plan + ":4: workloads.web.helth: unknown key");
    }

    @Test
    void aPathIsUploadedAndThePlanIsSentByteForByte() throws IOException {
        Files.writeString(folder.resolve("my app?.jar"), "abc");
        byte[] saved =
                "\uFEFFenvironment: 010\r\nx-a: &a {artifact: {path: my app?.jar}}\r\nworkloads: {web: {<<: *a}, api: *a}\r\n"
                        .getBytes(StandardCharsets.UTF_16LE);
        Files.write(Path.of(plan), saved);
        String hex = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

        gateway.answer(404, "").answer(201, "").answer(202, QUEUED).run("deploy", plan, "-d");

        assertThat(gateway.requests)
                .extracting(ScriptedGateway.Request::line)
                .containsExactly(
                        "HEAD /v1/blobs/sha256:" + hex,
                        "PUT /v1/blobs/sha256:" + hex,
                        "POST /v1/environments/010/deployments?upload=sha256%3A" + hex + "%3Amy%20app%3F.jar");
        assertThat(gateway.requests.get(1).body()).asString().isEqualTo("abc");
        assertThat(gateway.requests.get(2).body()).isEqualTo(saved);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "environment: shop\nworkloads: {web: {ports: {http: }, node: ~}}",
                "---\n---\nenvironment: ' shop '\n---\n",
                "{\n\t\"environment\": \"shop\"\n}"
            })
    void theEnvironmentIsFoundInAnyFormThatTheGatewayReads(String text) throws IOException {
        gateway.answer(202, QUEUED)
                .run("deploy", Files.writeString(Path.of(plan), text).toString(), "-d");

        assertThat(gateway.requests.get(0).line()).isEqualTo("POST /v1/environments/shop/deployments");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"environment: [shop", "environment: &a [[*a]]", "environment: Shop", "environment: !x shop"})
    void withoutAUsableEnvironmentADryRunHasTheGatewaySayWhy(String text) throws IOException {
        var result = gateway.answer(400, "{'title':'Unreadable','errors':[{'path':'','line':1,'message':'the cause'}]}")
                .run("deploy", Files.writeString(Path.of(plan), text).toString());

        assertThat(result.err()).contains(plan + ":1: the cause");
        assertThat(gateway.requests)
                .singleElement()
                .satisfies(request -> assertThat(request.line()).endsWith("?dryRun=true"));
    }

    @Test
    void aPlanThatNamesNoEnvironmentIsForTheOneThatItsFileIsNamedAfter() throws IOException {
        Path file = Files.writeString(folder.resolve("billing.yaml"), "workloads: {web: {command: [app]}}\n");

        gateway.answer(202, QUEUED).run("deploy", file.toString(), "-d");

        assertThat(gateway.requests.get(0).line()).isEqualTo("POST /v1/environments/billing/deployments");
    }

    @Test
    void aMissingPathIsNamedWithItsLineBeforeAnythingIsSent() throws IOException {
        Files.writeString(Path.of(plan), "workloads:\n  web:\n    artifact: {path: gone}\n");

        var result = gateway.run("deploy", plan, "-e", "shop");

        assertThat(result.err()).contains(plan + ":3: there is no file or folder " + folder.resolve("gone"));
        assertThat(gateway.requests).isEmpty();
    }

    @Test
    void aDryRunReadsAsADiff() {
        var result = gateway.answer(
                        200,
                        "{'added':['api'],'changed':['web'],'removed':['old'],'unchanged':['db'],'unresolved':[],"
                                + "'changes':[{'workload':'web','restarts':true,'notes':[],'fields':[{'path':'env.MODE','before':'a','after':'b'},"
                                + "{'path':'files.a','before':'1\\n2\\n3','after':'1\\ntwo\\n3'}]}]}")
                .run("deploy", plan, "--dry-run");

        assertThat(result.out()).isEqualTo("""
                + api
                ~ web  (restarts)
                    - env.MODE: a
                    + env.MODE: b
                    ~ files.a:
                        - 2
                        + two
                - old
                = db
                Dry run of shop: 1 to add, 1 to change, 1 to remove, 1 unchanged
                """);
    }

    private static String stage(int id, String stage) {
        return "id:" + id + "\nevent:stage\ndata:{'workload':'web','replica':0,'node':'a','stage':'" + stage + "'}\n\n";
    }

    private static String status(String fields) {
        return "event:status\ndata:{'id':'d1','environment':'shop','kind':'DEPLOY','revision':9," + fields + "}\n\n";
    }
}
