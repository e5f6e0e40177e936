package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReleaseCommandsTest {
    private static final String AT_A_CHECKPOINT = """
            {'id':'d1','environment':'shop','state':'RUNNING','awaiting':'APPROVAL',
             'checkpoint':{'number':2,'of':3,'description':'web has a canary','reachedAt':'2026-03-02T12:00:00Z'},
             'traffic':[{'workload':'web','verdict':'TOO_FEW_REQUESTS',
               'canary':{'requests':8,'errors':2,'p50Millis':3,'p99Millis':45},
               'baseline':{'requests':80,'errors':0,'p50Millis':2,'p99Millis':11}}]}""";

    @AutoClose
    private ScriptedGateway gateway;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @Test
    void aDeploymentShowsBothVersionsSideBySideAndSaysThatRequestsAreTooFew() {
        gateway.answer(404, "{}").answer(200, AT_A_CHECKPOINT);

        assertThat(gateway.run("status", "d1").out())
                .containsIgnoringCase("too few")
                .contains("25.0%", "45 ms", "11 ms");
    }

    @Test
    void aLockedEnvironmentShowsWhatUnlockingWouldDeploy() {
        gateway.answer(200, "{'name':'shop','lock':{'by':'ada','reason':'stocktaking','since':'2026-03-02T12:00:00Z'}}")
                .answer(200, "{'items':[{'id':'d7','state':'QUEUED','awaiting':'UNLOCK','actor':'ci'}]}");

        assertThat(gateway.run("status", "shop").out()).contains("by ada: stocktaking", "Unlocking deploys d7");
    }

    @Test
    void anApprovalNamesTheCheckpointThatWasSeen() {
        gateway.answer(404, "{}").answer(200, AT_A_CHECKPOINT).answer(409, "{'detail':'It is at 3.'}");

        var result = gateway.run("approve", "d1");

        assertThat(gateway.requests.get(2).line()).isEqualTo("POST /v1/deployments/d1/approve?checkpoint=2");
        assertThat(result.code()).isNotZero();
        assertThat(result.err()).contains("It is at 3.");
    }

    @Test
    void anApprovalShowsWhatHappensFromItsCheckpointOn() {
        gateway.answer(404, "{}")
                .answer(200, AT_A_CHECKPOINT)
                .answer(200, "{'id':'d1','environment':'shop','state':'RUNNING'}")
                .answer(200, """
                        event:stage
                        data:{'time':'2026-03-02T11:59:00Z','message':'before the checkpoint'}

                        event:stage
                        data:{'time':'2026-03-02T12:05:00Z','message':'Approved by ada'}

                        event:status
                        data:{'id':'d1','environment':'shop','state':'SUCCEEDED','revision':9}

                        """);

        var result = gateway.run("approve", "d1");

        assertThat(result.code()).isZero();
        assertThat(result.out()).contains("Approved by ada").doesNotContain("before the checkpoint");
    }

    @Test
    void aFileOfVariablesAsWindowsSavesItIsReadAndAnOptionWinsOverIt() throws IOException {
        Path plan = Files.writeString(folder.resolve("plan.yaml"), "workloads: {web: {command: [a]}}");
        Path variables = Files.writeString(folder.resolve("vars.env"), "\uFEFF# shop\r\nA=\"x & y\"\r\nB=1\r\n");
        gateway.answer(409, "{'detail':'locked'}");

        gateway.run("deploy", plan.toString(), "-e", "shop", "--var", "B=2", "--var-file", variables.toString());

        assertThat(URLDecoder.decode(gateway.requests.get(0).line(), UTF_8)).endsWith("?var=A=x & y&var=B=2");
    }
}
