package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.api.Json;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An announcement exits with 0 only if its build, or a newer one, was shipped. */
class AnnounceTest {

    private static final String ERROR = ",'error':{'code':'EXITED','message':'exited with 7','workload':'web'}";

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @Test
    void aBuildThatFailedEarlierReportsThatFailure() {
        gateway.answer(202, skipped(5, "'deploymentId':'d1'")).answer(200, deployment("FAILED", ERROR));

        var result = announce();

        assertThat(result.code()).isOne();
        assertThat(result.out())
                .contains("build 5 of app", "d1", "EXITED", "exited with 7")
                .doesNotContain("Nothing to deploy");
    }

    @Test
    void theEarlierFailureIsInTheOneJsonDocumentEvenWhenDetached() {
        gateway.answer(202, skipped(5, "'deploymentId':'d1'")).answer(200, deployment("FAILED", ERROR));

        var result = announce("--json", "--detach");

        assertThat(result.code()).isOne();
        assertThat(result.out()).startsWith("{").endsWith("}\n");
        Json follower = Json.tryParse(result.out().getBytes(UTF_8))
                .orElseThrow()
                .list("skipped")
                .get(0);
        assertThat(follower.get("deployment").get("error").text("code")).isEqualTo("EXITED");
    }

    @ParameterizedTest
    @CsvSource({"SUCCEEDED, 0", "FAILED, 1"})
    void aBuildThatIsStillUnderWayIsFollowed(String end, int code) {
        gateway.answer(202, skipped(5, "'deploymentId':'d1'"))
                .answer(200, deployment("RUNNING", ""))
                .answer(200, deployment("RUNNING", ""))
                .answer(200, "event:status\ndata:" + deployment(end, ",'revision':9") + "\n\n");

        var result = announce();

        assertThat(result.code()).isEqualTo(code);
        assertThat(result.out()).contains(end);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            5 | 'deploymentId':'d1'                   | SUCCEEDED | 0 | Nothing to deploy
            6 | 'deploymentId':'d1'                   | SUCCEEDED | 0 | the newer build 6
            6 | 'deploymentId':'d1'                   | FAILED    | 1 | the newer build 6
            6 | 'deploymentId':'d1','inForce':true    | FAILED    | 0 | shop runs build 5
            5 | 'deploymentId':'d1'                   | CANCELLED | 1 | did not succeed
            5 | 'deploymentId':'d1','held':true       | SUCCEEDED | 1 | was rolled back and is held
            5 | 'deploymentId':'d1','rolledBack':true | SUCCEEDED | 1 | was rolled back since
            5 | 'inForce':true                        | unread    | 0 | shop runs build 5
            5 | 'inForce':false                       | unread    | 1 | no longer on record
            """)
    void theExitCodeSaysWhetherItWasShipped(int highest, String fields, String state, int code, String words) {
        gateway.answer(202, skipped(highest, fields)).answer(200, deployment(state, ""));

        var result = announce();

        assertThat(result.out()).contains(words);
        assertThat(result.code()).isEqualTo(code);
    }

    @Test
    void aFailureInOneFollowerIsNotHiddenByANewDeploymentInAnother() {
        gateway.answer(202, skipped(5, "'deploymentId':'d1'").replace("[]", "[{'id':'d2','environment':'lab'}]"))
                .answer(200, deployment("FAILED", ERROR));

        var result = announce("--detach");

        assertThat(result.code()).isOne();
        assertThat(result.out()).contains("d2  lab", "EXITED");
    }

    @Test
    void aNameThatNobodyFollowsFailsWithTheNearestOne() {
        gateway.answer(202, "{'deployments':[],'skipped':[],'suggestion':'apps'}");

        var result = announce();

        assertThat(result.code()).isOne();
        assertThat(result.err()).contains("follows 'app'; did you mean 'apps'?");
    }

    @Test
    void aGatewayThatCannotTellARepeatFromAWrongNameFailsNobody() {
        gateway.answer(202, "{'deployments':[]}");

        assertThat(announce().code()).isZero();
    }

    private ScriptedGateway.Result announce(String... options) {
        return gateway.run(
                Stream.concat(Stream.of("announce", "app", "--image", "app:5", "--sequence", "5"), Stream.of(options))
                        .toArray(String[]::new));
    }

    private static String skipped(int highest, String fields) {
        return "{'deployments':[],'skipped':[{'environment':'shop','sequence':" + highest + "," + fields + "}]}";
    }

    private static String deployment(String state, String more) {
        return "{'id':'d1','environment':'shop','kind':'ARTIFACT','state':'" + state + "'" + more + "}";
    }
}
