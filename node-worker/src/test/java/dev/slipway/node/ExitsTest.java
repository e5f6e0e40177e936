package dev.slipway.node;

import static dev.slipway.node.Cluster.STOP_ON_EXIT;
import static dev.slipway.node.Fixtures.shell;
import static dev.slipway.node.Fixtures.soon;
import static dev.slipway.node.Replica.idler;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.LogBatchKind;
import dev.slipway.schemas.node.LogOrigin;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ExitReason;
import dev.slipway.schemas.status.LastExit;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a worker says of instances that exit or turn unhealthy. */
class ExitsTest extends WorkerCase {

    private final Replica web = Replica.on(cluster, "main");

    @Test
    void aFailureCarriesTheExitThatCausedIt() {
        web.run(shell("exit 42").setLifecycle(Lifecycle.JOB));

        LastExit exit = web.reaches(Stage.FAILED).getLastExit();

        assertThat(exit).isEqualTo(new LastExit(42, null, ExitReason.EXITED, exit.getAt()));
        assertThat(web.retire(1).getLastExit()).isEqualTo(exit);
    }

    @Test
    void runningOutOfMemoryIsNamed() {
        var limits = new Resources(0L, 16L << 20);
        assumeTrue(
                worker.getBean(Launcher.class).unenforced(limits).isEmpty(),
                "this machine gives the tests no control groups");
        Workload.Builder greedy =
                shell("x=x; for i in $(seq 27); do x=$x$x; done").setResources(limits);
        greedy.getHealth().setMinUptimeMillis(60_000);

        web.run(greedy);

        StageEvent failed = web.reaches(Stage.FAILED);
        assertThat(failed.getLastExit().getReason()).isEqualTo(ExitReason.OUT_OF_MEMORY);
        assertThat(failed.getError().getMessage()).contains("ran out of memory");
    }

    @Test
    void theFirstExitSaysWhatWasFoundAndOnlyItBringsTheLastOutput() {
        web.run(idler("echo alive"));
        assertThat(web.runsAfter(0).getLastExit()).isNull();
        web.prints("alive");

        web.kill();

        StageEvent down = web.says(event -> event.getRestarts() == 1);
        assertThat(down.getMessage()).startsWith("expected it to stay up and found that it was killed by SIGKILL");
        assertThat(down.getLastExit())
                .isEqualTo(new LastExit(
                        null,
                        "SIGKILL",
                        ExitReason.SIGNALLED,
                        down.getLastExit().getAt()));
        assertThat(web.runsAfter(1))
                .matches(
                        event -> !event.getCrashLooping() && event.getLastExit().equals(down.getLastExit()));
        web.kill();
        assertThat(web.runsAfter(2).getCrashLooping()).isTrue();
        web.retire(1);
        soon().until(() -> web.lines(LogBatchKind.LINES, LogOrigin.NODE).contains("Removed"));
        assertThat(web.lines(LogBatchKind.LAST_OUTPUT, LogOrigin.OUTPUT)).containsExactly("alive");
    }

    @Test
    void turningUnhealthySaysWhatWasFoundAndBringsTheLastOutput() throws IOException {
        web.run(Fixtures.webApp(hub.sampleApp()));
        web.runsAfter(0);

        Files.createFile(web.folder(1).resolve("work/sick"));

        assertThat(web.says(event -> event.getEstablished() && !event.getHealthy())
                        .getMessage())
                .matches("expected an answer to GET / on port \\d+ and found status 503");
        soon().untilAsserted(() -> assertThat(web.lines(LogBatchKind.LAST_OUTPUT, LogOrigin.OUTPUT))
                .contains("ready"));
        web.retire(1);
    }

    @Test
    void aServiceThatWasStartedWithoutItsSettlingTimeLeavesThatToTheOrchestrator() {
        Generation generation = Replica.generation(1, Intent.RUN, Replica.idler(""));
        web.assign(List.of(generation));
        web.runsAfter(0);

        generation.setSettleMillis(3000);
        web.assign(List.of(generation));

        assertThat(web.says(event -> event.getSettled() == null).getHealthy()).isTrue();
        web.retire(1);
    }

    @Test
    void onlyAServiceThatPassesACheckAtTheEndOfItsTimeHasSettled() throws IOException {
        Replica ill = Replica.on(cluster, "main");
        Generation settling = Replica.generation(1, Intent.RUN, Fixtures.webApp(hub.sampleApp()));
        settling.setSettleMillis(3000);
        ill.assign(List.of(settling));
        ill.runsAfter(0);
        Files.createFile(ill.folder(1).resolve("work/sick"));
        web.assign(List.of(settling));

        assertThat(web.runsAfter(0).getSettled()).isFalse();
        assertThat(web.says(StageEvent::getSettled).getMessage()).isEqualTo("Has stayed healthy for 3s");
        assertThat(ill.events()).noneMatch(StageEvent::getSettled);
        ill.retire(1);
        web.retire(1);
    }

    @Test
    void aCrashLoopOutlastsItsWorkerAndEndsOnceTheServiceHasStayedUp() {
        Replica looping = Replica.on(cluster, "looping");
        StageEvent before;
        try (var unused = cluster.startWorker("looping")) {
            // One that exits before it is established is not started again.
            looping.run(idler("echo >>runs; case $(wc -l <runs) in 2|3) exit 7;; esac; echo alive"));
            looping.runsAfter(0);
            looping.prints("alive");
            looping.kill();
            before = looping.runsAfter(3);
            assertThat(before)
                    .matches(event ->
                            event.getCrashLooping() && event.getLastExit().getCode() == 7);
        }

        StageEvent adopted;
        try (var unused = cluster.startWorker("looping", "restart.longest-pause=1h")) {
            adopted = looping.saysAfterWorkerOf(before);
            assertThat(adopted).matches(event -> event.getCrashLooping() && event.getHealthy());
            assertThat(adopted.getLastExit()).isEqualTo(before.getLastExit());
        }

        try (var unused = cluster.startWorker("looping", STOP_ON_EXIT, "restart.longest-pause=1s")) {
            looping.says(event -> event.getRestarts() == 3 && !event.getCrashLooping());
            looping.kill();
            assertThat(looping.runsAfter(4).getCrashLooping()).isFalse();
            looping.kill();
            StageEvent again = looping.runsAfter(5);
            assertThat(looping.says(event -> event.getRestarts() == 5 && event.getHealthy() && !event.getCrashLooping())
                            .getLastExit())
                    .isEqualTo(again.getLastExit());
        }
    }

    @Test
    void anAdoptedServiceIsUnhealthyOnlyAfterAsManyFailedChecksAsAnyOther() throws IOException {
        Replica fine = Replica.on(cluster, "adopting");
        Replica ill = Replica.on(cluster, "adopting");
        try (var unused = cluster.startWorker("adopting")) {
            for (Replica replica : List.of(fine, ill)) {
                replica.run(Fixtures.webApp(hub.sampleApp()));
                replica.runsAfter(0);
            }
        }
        Path hiccup = Files.createFile(fine.folder(1).resolve("work/hiccup"));
        Files.createFile(ill.folder(1).resolve("work/sick"));

        try (var unused = cluster.startWorker("adopting", STOP_ON_EXIT)) {
            fine.saysAfterWorkerOf(fine.runsAfter(0));
            assertThat(hiccup).doesNotExist();
            assertThat(fine.events())
                    .filteredOn(StageEvent::getEstablished)
                    .allMatch(event -> event.getHealthy() && event.getRestarts() == 0);
            assertThat(ill.saysAfterWorkerOf(ill.runsAfter(0)))
                    .matches(event -> event.getStage() == Stage.RUNNING && !event.getHealthy());
        }
    }
}
