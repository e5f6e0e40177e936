package dev.slipway.system.faults;

import static dev.slipway.system.harness.Program.variablesOf;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Unchecked;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Real processes that sign a ledger when they start and then sleep, and the view of them from the process table. */
final class Workloads implements AutoCloseable {

    /** It never changes and cannot move, so nothing gives it a reason to start twice. */
    static final String KEEPER = "keeper";

    /** The only one that is meant to fail. */
    static final String DOOMED = "verify";

    private static final String SIGN =
            "echo $SLIPWAY_ENVIRONMENT $SLIPWAY_WORKLOAD $SLIPWAY_REPLICA $SLIPWAY_GENERATION >>\"$LEDGER\"; ";

    record Instance(String environment, String workload, int replica, long generation, String node, String release) {}

    record Running(Instance instance, ProcessHandle process) {

        /** Empty once it has ended. */
        Optional<String> variable(String name) {
            return Optional.ofNullable(variablesOf(process).get(name));
        }

        /** By a path from its working folder, or an absolute one as it sees that. Empty if either has gone. */
        Optional<String> read(String path) {
            try {
                return Optional.of(Files.readString(file(path)));
            } catch (IOException gone) {
                return Optional.empty();
            }
        }

        void overwrite(String path, String text) {
            Unchecked.get(() -> Files.writeString(file(path), text));
        }

        private Path file(String path) {
            return Path.of("/proc/" + process.pid() + (path.startsWith("/") ? "/root" : "/cwd/") + path);
        }
    }

    /** One line of the ledger. */
    record Start(String environment, String workload, String replica, String generation) {}

    private final Path ledger;

    Workloads(Path folder) {
        ledger = Unchecked.get(() -> Files.createFile(folder.resolve("ledger.txt")));
    }

    Workload service(String name, String release) {
        return service(name, release, "");
    }

    /** @param first shell commands, each with its semicolon */
    Workload service(String name, String release, String first) {
        return script(name, release, first + "exec sleep 86400")
                .with("health", Map.of("minUptime", "100ms"))
                .with("update", Map.of("grace", "0s"));
    }

    /** The sample app, which needs its artifact. A starved machine does not fail its check. */
    Workload app(String name, String release) {
        return script(name, release, "exec " + String.join(" ", Builds.COMMAND))
                .with("health", Map.of("http", "/", "timeout", "20s"));
    }

    /** It cannot reach the ledger. */
    Workload container(String name, String release, Map<String, String> image, String script) {
        return service(name, release)
                .without("command")
                .with("type", "container")
                .with("artifact", image)
                .with("args", List.of(script));
    }

    Workload job(String name, String release, int exitCode) {
        return script(name, release, "exit " + exitCode).with("lifecycle", "job");
    }

    static Workload withVariable(Workload workload, String name, String value) {
        Map<Object, Object> variables =
                new HashMap<>((Map<?, ?>) workload.fields().get("env"));
        variables.put(name, value);
        return workload.with("env", variables);
    }

    List<Start> starts() {
        return Unchecked.get(() -> Files.readAllLines(ledger)).stream()
                .map(line -> line.split(" "))
                .map(words -> new Start(words[0], words[1], words[2], words[3]))
                .toList();
    }

    List<Running> running() {
        return ProcessHandle.allProcesses()
                .flatMap(process -> instanceOf(variablesOf(process)).map(found -> new Running(found, process)).stream())
                .toList();
    }

    List<Running> running(String environment, String release) {
        return running().stream()
                .filter(each -> each.instance().environment().equals(environment)
                        && each.instance().release().equals(release))
                .toList();
    }

    /** Starts a copy of a workload behind Slipway's back. */
    void impersonate(Running original) {
        var copy = new ProcessBuilder("sleep", "86400");
        copy.environment().putAll(variablesOf(original.process()));
        copy.environment().put("SLIPWAY_REPLICA", "99");
        copy.environment().remove("SLIPWAY_LAUNCH");
        Unchecked.get(copy::start);
    }

    @Override
    public void close() {
        running().forEach(running -> running.process().destroyForcibly());
    }

    private Workload script(String name, String release, String then) {
        return Workload.script(name, SIGN + then)
                .anywhere()
                .with("env", Map.of("LEDGER", ledger.toString(), "RELEASE", release));
    }

    private Optional<Instance> instanceOf(Map<String, String> variables) {
        if (!ledger.toString().equals(variables.get("LEDGER"))) {
            return Optional.empty();
        }
        return Optional.of(new Instance(
                variables.get("SLIPWAY_ENVIRONMENT"),
                variables.get("SLIPWAY_WORKLOAD"),
                Integer.parseInt(variables.get("SLIPWAY_REPLICA")),
                Long.parseLong(variables.get("SLIPWAY_GENERATION")),
                variables.get("SLIPWAY_NODE"),
                variables.get("RELEASE")));
    }
}
