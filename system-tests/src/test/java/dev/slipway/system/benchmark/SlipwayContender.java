package dev.slipway.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Workload;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** {@code slipway up}, with its defaults but for the limit on a token's requests. */
final class SlipwayContender implements Contender {

    static final String NO_RATE_LIMIT = "--slipway.gateway.limits.requests-per-second=0";

    /** It counts as running as soon as it is started, as a task of Nomad's does. */
    static final Workload SLEEP =
            new Workload("sleep", Map.of("command", List.of(PROGRAM, SECONDS), "health", Map.of("minUptime", "0s")));

    private final Platform platform = Platform.startWith(Map.of(), "comparison", NO_RATE_LIMIT);
    private final Api api = platform.api();

    /** An installation's first start leaves an archive of classes for the later ones, and is busy making it. */
    static void install() {
        try (Platform unused = Platform.startWith(Map.of(), "first-start")) {
            Program.awaitClassArchive(Program.cache(), "up");
        }
    }

    static Deployment submit(Api api, String environment, Workload workload) {
        return new Deployment(
                api,
                api.post("/v1/environments/" + environment + "/deployments", Workload.plan(workload))
                        .expect(202)
                        .json()
                        .path("id")
                        .asString());
    }

    Platform platform() {
        return platform;
    }

    @Override
    public ProcessHandle process() {
        return ProcessHandle.of(platform.run().pid()).orElseThrow();
    }

    @Override
    public Runnable submit(String name, @Nullable HubFile artifact) {
        Deployment deployment =
                submit(api, name, artifact == null ? SLEEP : SLEEP.with("artifact", artifact.artifact()));
        return () -> awaitSuccess(deployment);
    }

    /** Long-polls with no pause in between, which {@link Deployment#succeeds} has, for as long as it moves. */
    static void awaitSuccess(Deployment deployment) {
        long deadline = System.nanoTime() + Patience.LIMIT.toNanos();
        JsonNode seen = deployment.api().read(deployment.path() + "?wait=5s&after=0");
        while (seen.path("finishedAt").isNull() && System.nanoTime() < deadline) {
            long revision = seen.path("revision").asLong();
            seen = deployment.api().read(deployment.path() + "?wait=5s&after=" + revision);
            if (seen.path("revision").asLong() > revision) {
                deadline = System.nanoTime() + Patience.LIMIT.toNanos();
            }
        }
        assertThat(seen.path("state").asString()).as("%s", seen).isEqualTo("SUCCEEDED");
    }

    @Override
    public void remove(String name) {
        api.delete("/v1/environments/" + name).expect(202);
    }

    @Override
    public void close() {
        platform.close();
    }
}
