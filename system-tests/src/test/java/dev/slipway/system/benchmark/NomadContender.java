package dev.slipway.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One Nomad agent that is both server and client, with its Raft log on disk. Jobs have Nomad's default policies. */
final class NomadContender implements Contender {

    private static final String EXECUTABLE = System.getProperty("benchmark.nomad", "nomad");

    /** Left to itself, an agent looks for cloud metadata services, Consul, Vault and an update server. */
    private static final String CONFIGURATION = """
            data_dir             = "%s"
            bind_addr            = "127.0.0.1"
            disable_update_check = true
            advertise {
              http = "127.0.0.1"
              rpc  = "127.0.0.1"
              serf = "127.0.0.1"
            }
            server {
              enabled          = true
              bootstrap_expect = 1
            }
            client {
              enabled           = true
              network_interface = "lo"
              options = {
                "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
                "driver.allowlist"     = "raw_exec"
              }
            }
            consul {
              auto_advertise   = false
              server_auto_join = false
              client_auto_join = false
            }
            plugin "raw_exec" {
              config {
                enabled = true
              }
            }
            """;

    private final Api api = new Api("http://127.0.0.1:4646");
    private final Process agent;

    /** Throws {@link ConditionTimeoutException}, and leaves nothing running, if it is not ready in time. */
    NomadContender(Path folder, Duration patience) throws IOException {
        requireIsolation();
        Path configuration =
                Files.writeString(folder.resolve("agent.hcl"), CONFIGURATION.formatted(folder.resolve("data")));
        Path output = folder.resolve("output.txt");
        agent = new ProcessBuilder(EXECUTABLE, "agent", "-config", configuration.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            Patience.await("Nomad is ready; see " + output)
                    .atMost(patience)
                    .failFast("Nomad ended; see " + output, () -> !agent.isAlive())
                    .ignoreExceptionsInstanceOf(IllegalStateException.class)
                    .until(this::isReady);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Fails unless this process is in a network namespace that has nothing but loopback. */
    static void requireIsolation() throws IOException {
        assertThat(Files.readAllLines(Path.of("/proc/self/net/dev")).stream()
                        .filter(line -> line.contains(":"))
                        .map(line -> line.substring(0, line.indexOf(':')).strip()))
                .as("Nomad is started only where loopback is the only network. Run with -Pbenchmark,comparison")
                .containsExactly("lo");
    }

    String version() {
        return api.read("/v1/nodes").path(0).path("Version").asString();
    }

    @Override
    public ProcessHandle process() {
        return agent.toHandle();
    }

    @Override
    public Runnable submit(String name, @Nullable HubFile artifact) {
        List<Object> artifacts = artifact == null
                ? List.of()
                : List.of(Map.of(
                        "GetterSource", artifact.url(),
                        "GetterOptions", Map.of("checksum", "sha256:" + artifact.sha256())));
        // The least that Nomad lets a task reserve, so that all of them fit.
        Map<String, Object> task = Map.of(
                "Name",
                "sleep",
                "Driver",
                "raw_exec",
                "Config",
                Map.of("command", PROGRAM, "args", List.of(SECONDS)),
                "Resources",
                Map.of("CPU", 1, "MemoryMB", 10),
                "Artifacts",
                artifacts);
        Map<String, Object> group = Map.of("Name", "sleep", "Tasks", List.of(task));
        api.post("/v1/jobs", Map.of("Job", Map.of("ID", name, "TaskGroups", List.of(group))))
                .expect(200)
                .json();
        return () -> awaitRunning(name);
    }

    @Override
    public void remove(String name) {
        api.delete("/v1/job/" + name).expect(200);
    }

    @Override
    public void close() {
        List<ProcessHandle> helpers = agent.descendants().toList();
        agent.destroyForcibly().onExit().join();
        helpers.forEach(ProcessHandle::destroyForcibly);
    }

    private boolean isReady() {
        Reply nodes = api.get("/v1/nodes");
        return nodes.status() == 200
                && nodes.json().path(0).path("Status").asString().equals("ready");
    }

    /** With blocking queries, which Nomad answers as soon as an allocation changes. */
    private void awaitRunning(String name) {
        long deadline = System.nanoTime() + Patience.LIMIT.toNanos();
        String index = "0";
        while (true) {
            Reply reply = api.get("/v1/job/" + name + "/allocations?wait=5s&index=" + index)
                    .expect(200);
            JsonNode allocations = reply.json();
            if (allocations.valueStream().anyMatch(NomadContender::isRunning)) {
                return;
            }
            assertThat(System.nanoTime()).as("%s runs: %s", name, allocations).isLessThan(deadline);
            index = reply.header("X-Nomad-Index");
        }
    }

    private static boolean isRunning(JsonNode allocation) {
        return allocation.path("ClientStatus").asString().equals("running");
    }
}
