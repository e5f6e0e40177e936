package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the client tells of exits, of nodes that are behind, and of a rollback's jobs and holds. */
class RolloutCommandsTest {

    private static final String JOBS = "'skippedJobs':['seed'],'jobsNotUndone':['migrate']";
    private static final String DEPLOYMENT = "{'id':'d1','environment':'shop','state':";

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'reason':'EXITED','code':7                  | exited with 7
            'reason':'SIGNALLED','signal':'SIGSEGV'     | killed by SIGSEGV
            'reason':'OUT_OF_MEMORY','signal':'SIGKILL' | out of memory
            'reason':'VANISHED'                         | found gone
            """)
    void aCrashLoopShowsItsLastExit(String exit, String words) {
        String at = Instant.now().minusSeconds(150).toString();
        gateway.answer(
                200,
                "{'name':'shop','version':3,'instances':[{'workload':'web','node':'a','stage':'RUNNING',"
                        + "'version':3,'crashLooping':true,'lastExit':{" + exit + ",'at':'" + at + "'}}]}");

        assertThat(gateway.run("status", "shop").out())
                .containsPattern("RUNNING \\(crash loop\\) +3 +" + words + ", 2m ago");
    }

    @Test
    void aRunningInstanceSaysWhatIsWrongWithIt() {
        gateway.answer(200, """
                {'name':'shop','version':3,'instances':[
                 {'workload':'vm','node':'a','stage':'RUNNING','version':3,'healthy':false,'message':'is paused'},
                 {'workload':'web','node':'a','stage':'RUNNING','version':3,'message':'cannot reach db'}]}""");

        assertThat(gateway.run("status", "shop").out()).contains("is paused", "cannot reach db");
    }

    @Test
    void anInstanceThatHasYetToSettleSaysSo() {
        gateway.answer(200, """
                {'name':'shop','status':'DEPLOYING','version':3,'instances':[
                 {'workload':'web','node':'a','stage':'RUNNING','version':3,'message':'up since long'},
                 {'workload':'web','node':'a','stage':'RUNNING','message':'must stay healthy for 10s'}]}""");

        assertThat(gateway.run("status", "shop").out())
                .contains("must stay healthy for 10s")
                .doesNotContain("up since long");
    }

    @Test
    void theNodesOnTheVersionAreCountedAndTheOthersExplained() {
        String shop = """
                {'name':'shop','version':12,
                 'instances':[{'node':'a'},{'node':'a'},{'node':'b'},{'node':'e'},{'node':null}],
                 'behind':[{'node':'b','error':{'code':'EXITED','workload':'web','message':'exited \\u001b[2Jwith 1'}},
                           {'node':'c','error':null},{'node':'d','error':null}]}""";
        gateway.answer(200, shop)
                .answer(200, "{'items':[{'id':'c','state':'LOST'},{'id':'d','state':'ONLINE'}]}")
                .answer(200, "{'items':[" + shop + "]}");

        assertThat(gateway.run("status", "shop").out())
                .contains("2 of 5 nodes on version 12")
                .containsPattern("b +EXITED  web: exited .*with 1\nc +away\nd +updating")
                .doesNotContain("\033");
        assertThat(gateway.run("status").out()).contains("12 (2 of 5 nodes)");
    }

    @Test
    void aHoldIsShownWithTheCommandThatLiftsIt() {
        gateway.answer(
                200,
                "{'name':'shop','holds':[{'artifact':'app','since':'2020-01-01T00:00:00Z','rollbackId':'r1','heldId':'d7'}]}");

        assertThat(gateway.run("status", "shop").out())
                .containsPattern("app +\\d+d ago, in r1 +d7")
                .contains("slipway resume shop");
    }

    @Test
    void aRollbackNamesItsJobsAndItsPendingNodesAndStillSucceeds() {
        gateway.answer(202, DEPLOYMENT + "'QUEUED'}")
                .answer(200, ending("SUCCEEDED", ",'pendingNodes':['c','d']," + JOBS));

        var result = gateway.run("rollback", "shop", "1");

        assertThat(result.code()).isZero();
        assertThat(result.out())
                .contains("without --run-jobs: seed", "effects stay: migrate", "when they return: c, d");
        assertThat(gateway.requests.get(0).text()).doesNotContain("runJobs");
    }

    @ParameterizedTest
    @CsvSource({
        "rollback shop, &baseVersion=5",
        "rollback shop --base-version 4, &baseVersion=4",
        "rollback shop 2 --base-version 4, &baseVersion=4",
        "rollback shop 2, ''"
    })
    void aRollbackHasABaseIfOneIsGivenOrTheClientPicksTheVersion(String command, String base) {
        gateway.answer(200, "{'version':5}").answer(200, "{}").run((command + " --dry-run").split(" "));

        assertThat(gateway.requests)
                .last()
                .extracting(ScriptedGateway.Request::line)
                .asString()
                .startsWith("POST /v1/environments/shop/rollback?dryRun=true" + base + "&message=");
    }

    @Test
    void aVersionIsPrintedAsWrittenWithItsVariablesAside() {
        var result = gateway.answer(200, "{'text':'# why\\u001b[2J\\nworkloads:\\t{}\\n','variables':['A=1','B=x y']}")
                .run("history", "shop", "3", "--as-written");

        assertThat(gateway.requests.get(0).line()).isEqualTo("GET /v1/environments/shop/versions/3/text");
        assertThat(result.out()).isEqualTo("# why\nworkloads:\t{}\n");
        assertThat(result.err()).contains("--json has the exact text", "--var A=1 --var 'B=x y'");
    }

    @Test
    void aDryRunHasTheWarningsTheJobsAndTheNotesOfWhatIsAdded() {
        gateway.answer(
                200,
                "{'added':['web'],'changes':[{'workload':'web','notes':['keeps its announced build']}],"
                        + "'warnings':['c is lost']," + JOBS + "}");

        var result = gateway.run("rollback", "shop", "1", "--run-jobs", "--dry-run");

        assertThat(result.out()).contains("keeps its announced build", "Warning: c is lost", "effects stay: migrate");
        assertThat(gateway.requests.get(0).text()).contains("\"runJobs\":true");
    }

    @ParameterizedTest
    @CsvSource({"SUCCEEDED, 0", "FAILED, 1"})
    void resumingFollowsTheBuildThatWasHeld(String end, int code) {
        gateway.answer(200, "{'deployments':[{'id':'d1','environment':'shop'}]}")
                .answer(200, DEPLOYMENT + "'QUEUED'}")
                .answer(200, ending(end, ""));

        var result = gateway.run("resume", "shop");

        assertThat(result.code()).isEqualTo(code);
        assertThat(result.out()).contains(end);
        assertThat(gateway.requests.get(0).line()).isEqualTo("POST /v1/environments/shop/resume");
    }

    @Test
    void resumingWithNothingHeldSucceeds() {
        var result = gateway.answer(200, "{'deployments':[]}").run("resume", "shop");

        assertThat(result.code()).isZero();
        assertThat(result.out()).contains("no held build was waiting");
        assertThat(gateway.run("resume").code()).isEqualTo(2);
    }

    private static String ending(String state, String more) {
        return "event:status\ndata:" + DEPLOYMENT + "'" + state + "','revision':9" + more + "}\n\n";
    }
}
