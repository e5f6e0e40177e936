package dev.slipway.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.LogBatchKind;
import dev.slipway.schemas.node.LogLine;
import dev.slipway.schemas.node.LogOrigin;
import dev.slipway.schemas.node.Retirement;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import dev.slipway.schemas.topic.AssignmentKey;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;

/** One instance, in an environment of its own, as the orchestrator deals with it. */
record Replica(Cluster cluster, AssignmentKey key) {

    static Replica on(Cluster cluster, String node) {
        return new Replica(cluster, new AssignmentKey(node, "e" + UUID.randomUUID(), "web", 0));
    }

    /** A service that shows in {@link #processes}, and runs a script first. */
    static Workload.Builder idler(String script) {
        return Fixtures.shell(script + "\nsleep 600 & wait").setArgs(List.of("${SLIPWAY_ENVIRONMENT}"));
    }

    static Generation generation(long number, Intent intent, Workload.Builder definition) {
        return Generation.newBuilder()
                .setNumber(number)
                .setDeploymentId("d" + number)
                .setIntent(intent)
                .setDefinition(definition.build())
                .setNewVolumes(List.copyOf(Volumes.of(definition.build())))
                .build();
    }

    void assign(List<Generation> generations, Retirement... retirements) {
        cluster.send(
                key,
                new Assignment(
                        key.node(),
                        key.environment(),
                        key.workload(),
                        key.replica(),
                        generations,
                        List.of(retirements),
                        List.of(),
                        null));
    }

    void run(Workload.Builder definition) {
        assign(List.of(generation(1, Intent.RUN, definition)));
    }

    StageEvent retire(long number, String... purge) {
        assign(List.of(), new Retirement(number, "removal", List.of(purge)));
        return reaches(number, Stage.STOPPED);
    }

    List<StageEvent> events() {
        return cluster.events.stream()
                .filter(event -> event.getEnvironment().equals(key.environment()))
                .toList();
    }

    List<Stage> stages() {
        return events().stream()
                .filter(event -> event.getKind() == StageEventKind.STAGE)
                .map(StageEvent::getStage)
                .toList();
    }

    StageEvent reaches(Stage stage) {
        return reaches(1, stage);
    }

    StageEvent reaches(long generation, Stage stage) {
        return says(event -> event.getGeneration() == generation && event.getStage() == stage);
    }

    StageEvent says(Predicate<StageEvent> wanted) {
        Fixtures.soon().untilAsserted(() -> assertThat(events()).anyMatch(wanted));
        return events().stream().filter(wanted).findFirst().orElseThrow();
    }

    List<String> lines(LogBatchKind kind, LogOrigin origin) {
        return cluster.logs.stream()
                .filter(batch -> batch.getEnvironment().equals(key.environment()) && batch.getKind() == kind)
                .flatMap(batch -> batch.getLines().stream())
                .filter(line -> line.getOrigin() == origin)
                .map(LogLine::getText)
                .toList();
    }

    List<String> output() {
        return lines(LogBatchKind.LINES, LogOrigin.OUTPUT);
    }

    void prints(String line) {
        Fixtures.soon().untilAsserted(() -> assertThat(output()).contains(line));
    }

    /** Those whose command line names the environment, which the launching shell's does not end with. */
    List<ProcessHandle> processes() {
        return Fixtures.processesWith(key.environment() + "\0");
    }

    void kill() {
        Fixtures.soon().until(() -> !processes().isEmpty());
        processes().forEach(ProcessHandle::destroyForcibly);
    }

    /** Once it is healthy after so many restarts. */
    StageEvent runsAfter(int restarts) {
        return says(event -> event.getRestarts() == restarts && event.getHealthy());
    }

    /** The first event of a later worker than this one's. */
    StageEvent saysAfterWorkerOf(StageEvent before) {
        return says(event -> event.getIncarnation() > before.getIncarnation());
    }

    Path folder(long generation) {
        return cluster.dataOf(key.node()).resolve("instances/" + key.environment() + ".web.0." + generation);
    }

    Path volume(String name) {
        return cluster.dataOf(key.node()).resolve("volumes/" + key.environment() + "/web/0/" + name);
    }
}
