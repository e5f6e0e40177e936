package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VolumeCommandsTest {

    private static final String PGDATA =
            "{'workload':'db','replica':0,'name':'pgdata','node':'a','state':'KEPT','bytes':2048}";

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @Test
    void theDryRunsOfADeletionAndOfARollbackNameWhatWouldGo() {
        String preview = "{'unchanged':['web'],'purgedVolumes':[" + PGDATA + "]}";
        gateway.answer(200, preview).answer(200, preview);

        var deletion = gateway.run("destroy", "shop", "--purge", "--dry-run");
        var rollback = gateway.run("rollback", "shop", "1", "--purge", "--dry-run");

        assertThat(deletion.out()).isEqualTo(rollback.out()).endsWith("""
                Would be deleted for good:
                  db/0/pgdata  on a  2.0 KiB
                Dry run of shop: 1 unchanged, 1 volume to delete
                """);
        assertThat(gateway.requests)
                .hasSize(2)
                .allMatch(request -> request.line().contains("dryRun=true"));
    }

    @Test
    void aVolumeThatAPurgeKeepsBecauseItIsMissingSaysSo() {
        var result = gateway.answer(200, "{'keptVolumes':[" + PGDATA.replace("KEPT", "MISSING") + "]}")
                .run("destroy", "shop", "--purge", "--dry-run");

        assertThat(result.out()).contains("  db/0/pgdata  on a  MISSING\n");
    }

    @Test
    void anOutcomeNamesWhatWasPurged() {
        String deletion = "'id':'d1','environment':'shop','kind':'DELETE','state':";
        var result = gateway.answer(202, "{" + deletion + "'QUEUED'}")
                .answer(
                        200,
                        "event:status\ndata:{" + deletion + "'SUCCEEDED','revision':9,'purgedVolumes':[" + PGDATA
                                + "]}\n\n")
                .run("destroy", "shop", "--purge");

        assertThat(result.out()).contains("Purged:\n  db/0/pgdata  on a  2.0 KiB\n");
    }

    @Test
    void theVolumesOfAllEnvironmentsAreListedWithTheirSizes() {
        var result = gateway.answer(200, "{'items':[{'name':'shop','status':'DELETED','volumes':[" + PGDATA + "]}]}")
                .run("volumes");

        assertThat(result.out()).containsPattern("shop +db/0/pgdata +a +KEPT +2.0 KiB");
    }

    @Test
    void theSizeOfAVmsDisksSaysHowMuchOfItIsSetAside() {
        String disks =
                "{'workload':'vm','replica':0,'name':'_disk','node':'a','state':'IN_USE','bytes':3072,'setAsideBytes':1024}";

        var result = gateway.answer(200, "{'items':[{'name':'shop','volumes':[" + disks + "," + PGDATA + "]}]}")
                .run("volumes");

        assertThat(result.out()).contains("3.0 KiB (1.0 KiB set aside)").containsOnlyOnce("set aside");
    }

    @Test
    void nothingIsAbandonedUnlessItIsNamedInFull() {
        gateway.answer(200, "{}").answer(204, "");

        assertThat(gateway.run("volumes", "shop", "--abandon", "db").code()).isEqualTo(2);
        assertThat(gateway.run("volumes", "--abandon", "db/0/pgdata").code()).isEqualTo(2);
        gateway.run("volumes", "shop", "--abandon", "db/0/pgdata");
        gateway.run("nodes", "forget", "a", "--abandon");

        assertThat(gateway.requests)
                .extracting(ScriptedGateway.Request::line)
                .containsExactly(
                        "POST /v1/environments/shop/volumes/db/0/pgdata/abandon", "DELETE /v1/nodes/a?abandon=true");
    }
}
