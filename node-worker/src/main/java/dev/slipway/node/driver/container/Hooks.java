package dev.slipway.node.driver.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Programs of the node's that the runtime runs before a container's own. One that fails stops the start. */
record Hooks(Host host, Path folder) {

    /** In the node's namespaces, with the container's state on standard input. */
    static final String BESIDE = "createRuntime";

    /** In the container's namespaces, and after those. */
    static final String WITHIN = "createContainer";

    void write(String name, String stage, List<String> command) throws IOException {
        Map<String, Object> run =
                Map.of("path", find(command.get(0)), "args", command, "env", variables(), "timeout", 30);
        Map<String, Object> hook =
                Map.of("version", "1.0.0", "hook", run, "when", Map.of("always", true), "stages", List.of(stage));
        Files.writeString(folder.resolve(name + ".json"), Podman.JSON.writeValueAsString(hook));
    }

    String find(String program) throws IOException {
        return host.program(program)
                .orElseThrow(() -> new IOException(program + " is missing"))
                .toString();
    }

    /** The legacy iptables would take the node's lock, which is root's. */
    List<String> variables() {
        return List.of("PATH=" + host.variables().get("PATH"), "XTABLES_LOCKFILE=" + folder.resolve("lock"));
    }
}
