package dev.slipway.system.faults;

import dev.slipway.system.harness.Unchecked;
import dev.slipway.system.harness.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Starts runs that sign a file, beside a job that is due every ten seconds. */
final class Runner extends Specialist {

    private static final Set<String> EXCUSES = Set.of("NODE_LOST", "NO_SPACE");

    private final Path signatures;
    private final Workload web;

    /** From what a run signs to how it ended. */
    private final Map<String, JsonNode> ends = new HashMap<>();

    Runner(Scene scene) {
        super(scene, "runs");
        signatures = Unchecked.get(() -> Files.createFile(scene.rig().folder().resolve("runs.txt")));
        web = scene.workloads().service("web", nextRelease());
    }

    @Override
    void prepare() {
        deploySuccessfully(web, scene.workloads().job("chore", nextRelease(), 0).with("schedule", "*/10 * * * * *"));
    }

    @Override
    void act() {
        String name = nextRelease();
        List<String> command = List.of("/bin/sh", "-c", "echo $0 >>\"$1\"", name, signatures.toString());
        String run = "/v1/runs/"
                + gateways.send("POST", path + "/runs", Map.of("workload", "web", "command", command))
                        .expect(202)
                        .json()
                        .path("id")
                        .asString();
        ends.put(
                name,
                gateways.persist(
                        "the end of " + run,
                        gateway -> Optional.of(gateways.get(run).expect(200).json())
                                .filter(seen -> !seen.path("finishedAt").isNull())));
    }

    @Override
    void finish() {
        deploySuccessfully(web);
        List<String> signed = Unchecked.get(() -> Files.readAllLines(signatures));
        ends.forEach((name, end) -> {
            int times = Collections.frequency(signed, name);
            boolean succeeded = end.path("state").asString().equals("SUCCEEDED");
            expect(Promise.A_RUN_STARTS_ONCE, "the starts of " + end, succeeded ? 1 : Math.min(1, times), times);
            if (!succeeded && !EXCUSES.contains(end.at("/error/code").asString(""))) {
                scene.history().complain(Promise.NOTHING_BREAKS, "no fault explains " + end);
            }
        });
        new Topics(scene.rig())
                .read(Topics.RUNS).stream()
                        .filter(run -> !run.value().path("scheduledFor").isNull())
                        .collect(Collectors.groupingBy(
                                run -> run.value().path("scheduledFor"),
                                Collectors.mapping(Topics.Entry::key, Collectors.toSet())))
                        .forEach((time, runs) ->
                                expect(Promise.A_RUN_STARTS_ONCE, "the runs for " + time, 1, runs.size()));
    }

    @Override
    Set<Promise> plantAFault() {
        Unchecked.get(
                () -> Files.write(signatures, Files.readAllLines(signatures).subList(0, 1), StandardOpenOption.APPEND));
        finish();
        return Set.of(Promise.A_RUN_STARTS_ONCE);
    }
}
