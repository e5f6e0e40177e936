package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutcomeTest {

    private static final String QUEUED = "{'id':'d1','environment':'shop','state':'QUEUED'}";

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DEPLOY  | KEPT | 200 | d0 | SUCCEEDED. Nothing changed: shop is still at version 3
            DEPLOY  | KEPT | 200 | d1 | SUCCEEDED: shop is at version 3; nothing was restarted
            DEPLOY  | KEPT | 404 | d0 | SUCCEEDED: shop is at version 3; nothing was restarted
            DEPLOY  | NEW  | 200 | d0 | SUCCEEDED: shop is still at version 3
            RESTART | NEW  | 200 | d0 | SUCCEEDED: shop is at version 3
            """)
    void nothingChangedOnlyIfNoVersionWasMadeAndNothingStarted(
            String kind, String role, int status, String madeBy, String expected) {
        ending("'kind':'" + kind + "','state':'SUCCEEDED','version':3,'instances':[{'workload':'web','role':'" + role
                        + "'}]")
                .answer(200, "{}")
                .answer(status, "{'deploymentId':'" + madeBy + "'}");

        assertThat(gateway.run("rollback", "shop", "1").out()).endsWith(expected + "\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | true  | Nothing had to be put back. Still serving in shop: web
            200 | false | Nothing had to be put back, and nothing is serving in shop.
            403 | true  | Nothing had to be put back.
            """)
    void aFailureThatPutNothingBackSaysWhatServes(int status, boolean serving, String expected) {
        ending("'state':'FAILED','rollback':'NOT_NEEDED'")
                .answer(status, "{'instances':[{'workload':'web','serving':" + serving + "}]}");

        var result = gateway.run("rollback", "shop", "1");

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out().lines()).contains(expected);
    }

    @Test
    void aJobAtWorkIsCalledRunning() {
        String instances =
                "'instances':[{'workload':'migrate','job':true,'stage':'STARTING'},{'workload':'web','stage':'STARTING'}]";
        String status = gateway.answer(200, "{'name':'shop'," + instances + "}")
                .run("status", "shop")
                .out();
        String watched = gateway.answer(202, QUEUED)
                .answer(
                        200,
                        event("status", "'state':'RUNNING'," + instances)
                                + event("stage", "'workload':'migrate','stage':'STARTING'")
                                + event("stage", "'workload':'web','stage':'STARTING'")
                                + event("status", "'state':'FAILED'"))
                .run("rollback", "shop", "1")
                .out();

        assertThat(status).containsPattern("migrate/0 +RUNNING").containsPattern("web/0 +STARTING");
        assertThat(watched).contains("migrate  RUNNING", "web  STARTING");
    }

    private ScriptedGateway ending(String fields) {
        return gateway.answer(202, QUEUED).answer(200, event("status", fields));
    }

    private static String event(String kind, String fields) {
        return "event:" + kind + "\ndata:{'id':'d1','environment':'shop'," + fields + "}\n\n";
    }
}
