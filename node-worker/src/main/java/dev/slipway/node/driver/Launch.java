package dev.slipway.node.driver;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.node.Briefing;
import dev.slipway.schemas.plan.Workload;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * All that one start needs, as the node sees it.
 *
 * @param listenHost the node's address on which the ports are to be open
 * @param ports from a port's name to its number on the node
 * @param volumes from a volume's name to its folder on the node, which exists
 * @param secrets from a secret's name to its value, which must reach no disk and no command line
 * @param upstreams for each workload that it depends on, from a port's name to {@code host:port}
 */
public record Launch(
        String node,
        Workspace workspace,
        Workload definition,
        String listenHost,
        Map<String, Integer> ports,
        Map<String, Path> volumes,
        Map<String, String> secrets,
        Map<String, Map<String, String>> upstreams,
        Briefing briefing) {

    /** From each name under the definition's {@code secrets} to its value. */
    public Map<String, String> secretVariables() {
        Map<String, String> variables = new TreeMap<>();
        definition.getSecrets().forEach((variable, name) -> variables.put(variable, requireNonNull(secrets.get(name))));
        return variables;
    }

    /** The variables of a workload that shares the node's network and files. */
    public Variables variables() {
        Map<String, String> folders = new TreeMap<>();
        volumes.forEach((name, folder) -> folders.put(name, folder.toString()));
        return new Variables(this, new Variables.Viewpoint(listenHost, ports, folders, UnaryOperator.identity()));
    }

    /** Leaves out the secrets. */
    @Override
    public String toString() {
        return "Launch of " + workspace.id();
    }
}
