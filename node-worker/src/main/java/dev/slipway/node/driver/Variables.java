package dev.slipway.node.driver;

import dev.slipway.node.journal.GenerationId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names that Slipway gives a workload, and its definition with {@code ${NAME}} filled in for them alone. */
public final class Variables {

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w+)}");

    private final Launch launch;
    private final Map<String, String> given = new TreeMap<>();

    /**
     * How the node looks from inside a workload.
     *
     * @param upstreamHost from the host that a dependency advertises to the one that reaches it from there
     */
    public record Viewpoint(
            String listenHost,
            Map<String, Integer> ports,
            Map<String, String> volumes,
            UnaryOperator<String> upstreamHost) {}

    public Variables(Launch launch, Viewpoint inside) {
        this.launch = launch;
        launch.upstreams()
                .forEach((workload, addresses) -> addresses.forEach((port, address) -> {
                    int colon = address.lastIndexOf(':');
                    String host = inside.upstreamHost().apply(address.substring(0, colon));
                    String prefix = spell(workload + "_" + port);
                    given.put(prefix + "_ADDRESS", host + address.substring(colon));
                    given.put(prefix + "_HOST", host.replace("[", "").replace("]", ""));
                    given.put(prefix + "_PORT", address.substring(colon + 1));
                }));
        inside.ports().forEach((name, port) -> given.put("PORT_" + spell(name), port.toString()));
        inside.volumes().forEach((name, path) -> given.put("VOLUME_" + spell(name), path));
        GenerationId id = launch.workspace().id();
        given.put("SLIPWAY_ENVIRONMENT", id.environment());
        given.put("SLIPWAY_WORKLOAD", id.workload());
        given.put("SLIPWAY_REPLICA", Integer.toString(id.replica()));
        given.put("SLIPWAY_GENERATION", Long.toString(id.number()));
        given.put("SLIPWAY_NODE", launch.node());
        given.put("SLIPWAY_HOST", inside.listenHost());
    }

    /** The given names, then {@code env}, then the secrets: a later one wins. */
    public Map<String, String> environment() {
        Map<String, String> environment = new TreeMap<>(given);
        launch.definition().getEnv().forEach((name, value) -> environment.put(name, expand(value)));
        environment.putAll(launch.secrets());
        return environment;
    }

    public List<String> command() {
        return launch.definition().getCommand().stream().map(this::expand).toList();
    }

    public List<String> args() {
        return launch.definition().getArgs().stream().map(this::expand).toList();
    }

    /** From each file's path to its content. */
    public Map<String, String> files() {
        Map<String, String> files = new TreeMap<>();
        launch.definition().getFiles().forEach((path, content) -> files.put(path, expand(content)));
        return files;
    }

    private String expand(String text) {
        return REFERENCE
                .matcher(text)
                .replaceAll(reference ->
                        Matcher.quoteReplacement(given.getOrDefault(reference.group(1), reference.group())));
    }

    private static String spell(String name) {
        return name.toUpperCase(Locale.ROOT).replaceAll("\\W", "_");
    }
}
