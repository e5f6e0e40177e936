package dev.slipway.node.driver.process;

import static dev.slipway.node.Fixtures.shell;
import static dev.slipway.node.Fixtures.soon;
import static dev.slipway.node.Fixtures.workload;
import static dev.slipway.node.Hub.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.node.Fixtures;
import dev.slipway.node.Hub;
import dev.slipway.node.driver.DriverContract;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProcessDriverTest extends DriverContract {

    private boolean useCgroups = true;

    @Override
    protected List<Class<?>> beans() {
        return List.of(ProcessDriver.class);
    }

    @Override
    protected Map<String, String> settings() {
        return Map.of("allow-processes", "true", "use-cgroups", Boolean.toString(useCgroups));
    }

    @Override
    protected Workload.Builder service() throws IOException {
        return Fixtures.webApp(hub.sampleApp());
    }

    @Override
    protected Workload.Builder stubborn() {
        return shell("trap '' TERM; echo ready; while :; do sleep 1; done # ${SLIPWAY_ENVIRONMENT}.web.0.1");
    }

    @Override
    protected Workload.Builder brief() {
        return shell("echo done");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStopLeavesNoDescendantHoweverItHides(boolean withCgroups) throws Exception {
        useCgroups = withCgroups;
        restartWorker();
        String seconds = "600." + System.nanoTime();
        Execution execution = run(shell("""
                sleep $T &
                (setsid sleep $T >/dev/null 2>&1 &)
                (env -i sleep $T >/dev/null 2>&1 &)
                (setsid env -i sleep $T &)
                setsid env -i sleep $T >/dev/null 2>&1 &
                (trap '' TERM; exec setsid sleep $T) &
                wait
                """).setEnv(Map.of("T", seconds)).build());
        soon().until(() -> Fixtures.processesWith("sleep\0" + seconds).stream()
                        .filter(process -> process.info().command().orElse("").endsWith("sleep"))
                        .count()
                == 6);

        execution.stop(Duration.ofMillis(100));

        assertThat(Fixtures.processesWith(seconds)).isEmpty();
    }

    @Test
    void aProgramGetsTimeToCleanUp() throws Exception {
        Execution execution = run(shell("trap 'sleep 0.1 && echo tidy; exit 0' TERM; sleep 600 & echo ready; wait")
                .build());
        awaitOutput("ready");

        execution.stop(LONG);

        assertThat(output()).contains("tidy");
    }

    @Test
    void aScriptIsToldToStopBeforeTheChildThatItWaitsFor() throws Exception {
        Execution execution = run(shell("""
                trap 'echo tidy; exit 0' TERM
                for i in $(seq 40); do sleep 600 & done
                sleep 600 &
                echo ready
                wait $!
                """).build());
        awaitOutput("ready");

        execution.stop(LONG);

        assertThat(output()).contains("tidy");
    }

    @Test
    void aProgramThatSignalsItsOwnGroupStillLeavesItsExitCode() throws Exception {
        assertThat(run(shell("trap '' TERM; kill 0; exit 7").build()).awaitExit(LONG))
                .contains(new Exit(7, false));
    }

    @Test
    void wordsArriveAsTypedAndOnlySlipwaysNamesAreExpanded() throws Exception {
        List<String> typed =
                List.of("it's", "$(id)", "`id`", "a b\nc", "", "größe", "${HOME}", "${MODE}", "$PORT_HTTP", "\\");
        List<String> args = new ArrayList<>(typed);
        args.add("${MAIN_DB_SQL_HOST} ${MAIN_DB_SQL_PORT} ${SLIPWAY_HOST}");

        run(workload()
                        .setCommand(List.of("printf", "[%s]"))
                        .setArgs(args)
                        .setEnv(Map.of("MODE", "live"))
                        .build())
                .awaitExit(LONG);

        assertThat(output()).isEqualTo("[" + String.join("][", typed) + "][127.0.0.1 5432 127.0.0.1]");
    }

    @Test
    void theEnvironmentHoldsWhatThePlanSaysAndNothingOfTheWorkers() throws Exception {
        run(workload()
                        .setCommand(List.of("env"))
                        .setPorts(Map.of("admin-ui", Fixtures.DYNAMIC_PORT))
                        .setEnv(Map.of(
                                "DB", "sql://${MAIN_DB_SQL_ADDRESS}", "log.level", "a 'b' $c", "2:hosts[0]", "first"))
                        .build())
                .awaitExit(LONG);

        assertThat(output().lines())
                .contains(
                        "DB=sql://127.0.0.1:5432",
                        "log.level=a 'b' $c",
                        "2:hosts[0]=first",
                        "SLIPWAY_WORKLOAD=web",
                        "SLIPWAY_NODE=test")
                .anyMatch(line -> line.matches("PORT_ADMIN_UI=\\d+"))
                .anyMatch(line -> line.startsWith("PATH=" + System.getProperty("java.home") + "/bin:"))
                .noneMatch(line -> line.contains("CARRIER"))
                .allMatch(
                        line -> line.matches(
                                "(DB|log.level|2:hosts.0.|PATH|JAVA_HOME|HOME|LANG|TZ|PWD|SHLVL|_|(SLIPWAY|PORT|MAIN_DB)_\\w+)=.*"));
    }

    @Test
    void aSecretReachesTheProgramAndNoFileOrCommandLine() throws Exception {
        String secret = UUID.randomUUID().toString();
        Workload definition = shell("echo length ${#KEY} ${#URL} $(wc -c < conf); sleep 600")
                .setSecrets(Map.of("KEY", "api-key"))
                .setEnv(Map.of("URL", "//${secret:api-key}"))
                .setFiles(Map.of("conf", "key=${secret:api-key}"))
                .build();
        prepare(definition);
        start(definition, Map.of("api-key", secret));
        awaitOutput("length 36 38 40");

        assertThat(Fixtures.processesWith(secret)).isEmpty();
        assertThat(Fixtures.filesWith(secret, data))
                .singleElement()
                .satisfies(file ->
                        assertThat(Files.getFileStore(file.toRealPath()).type()).isEqualTo("tmpfs"));
    }

    @Test
    void filesAreWrittenAndAVolumeIsLinked() throws Exception {
        run(shell("cat conf/app.ini >state/copy")
                        .setFiles(Map.of("conf/app.ini", "node = ${SLIPWAY_NODE}"))
                        .setVolumes(Map.of("data", "state"))
                        .build())
                .awaitExit(LONG);

        assertThat(data.resolve("volumes/data/copy")).hasContent("node = test");
    }

    @Test
    void aFileCannotBeWrittenOutsideTheWorkingFolder() {
        assertThatThrownBy(() -> run(brief().setFiles(Map.of("../escaped", "")).build()))
                .hasMessageContaining("inside the working folder");
        assertThat(workspace.folder().resolve("escaped")).doesNotExist();
    }

    @Test
    void aSingleFileRunsWithoutACommandAndIsNotSaidToBeUnpacked() throws Exception {
        run(workload()
                        .setArtifact(hub.serve("tool", bytes("#!/bin/sh\necho got $1")))
                        .setArgs(List.of("this"))
                        .build())
                .awaitExit(LONG);

        assertThat(output()).isEqualTo("got this\n");
        assertThat(stages).doesNotContain(Stage.UNPACKING);
    }

    @Test
    void aProgramFromAZipWithoutModesRuns() throws Exception {
        Artifact zip = hub.serve("app.zip", Hub.zip(Map.of("bin/run", bytes("#!/bin/sh\necho unzipped"))));

        run(workload().setArtifact(zip).setCommand(List.of("bin/run")).build()).awaitExit(LONG);

        assertThat(output()).isEqualTo("unzipped\n");
        assertThat(stages).endsWith(Stage.UNPACKING, Stage.STARTING);
    }

    @Test
    void aWarIsRefusedByANodeWithoutTomcat() throws Exception {
        Artifact war = hub.serve("shop.war", Hub.zip(Map.of("WEB-INF/web.xml", bytes("<web-app/>"))));

        assertThatThrownBy(() -> prepare(workload().setArtifact(war).build()))
                .hasMessageContaining("tomcat.class-path");
    }

    @Test
    void aMissingProgramIsNamedWithoutItsArguments() {
        assertThatThrownBy(() -> run(workload()
                        .setCommand(List.of("no-such-tool --key private"))
                        .build()))
                .hasMessageContainingAll("no-such-tool", "no shell")
                .hasMessageNotContaining("private");
    }

    @Test
    void aProgramOverItsMemoryLimitIsKilledAndTheExitSaysSo() throws Exception {
        var limits = new Resources(500L, 16L << 20);
        assumeTrue(bean(Launcher.class).unenforced(limits).isEmpty(), "this machine gives the tests no control groups");

        Execution execution = run(shell("x=x; for i in $(seq 27); do x=$x$x; done")
                .setResources(limits)
                .build());

        assertThat(execution.awaitExit(LONG)).contains(new Exit(137, true));
    }

    @Test
    void limitsThatCannotBeEnforcedAreSaidSoInTheLog() throws Exception {
        useCgroups = false;
        restartWorker();

        prepare(brief().setResources(new Resources(0L, 1L << 30)).build());

        assertThat(notes).anyMatch(note -> note.contains("memory") && note.contains("cannot enforce"));
    }
}
