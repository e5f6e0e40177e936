package dev.slipway.node.driver;

import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.plan.SecretNames;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names that Slipway gives a workload, and its definition with {@code ${NAME}} filled in for them alone. */
public final class Variables {

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w+)}|" + SecretNames.REFERENCE);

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
        launch.definition().getEnv().forEach((name, value) -> environment.put(name, expand(value, launch.secrets())));
        environment.putAll(launch.secretVariables());
        return environment;
    }

    /** The variables whose values must reach no disk. */
    public Set<String> secretNames() {
        Set<String> names = new TreeSet<>(launch.definition().getSecrets().keySet());
        launch.definition().getEnv().forEach((name, value) -> {
            if (!SecretNames.in(value).isEmpty()) {
                names.add(name);
            }
        });
        return names;
    }

    public List<String> command() {
        return words(launch.definition().getCommand());
    }

    public List<String> args() {
        return words(launch.definition().getArgs());
    }

    /** Of a command line, which takes no secret. */
    public List<String> words(List<String> written) {
        return written.stream().map(word -> expand(word, Map.of())).toList();
    }

    /** Of the health check. */
    public Map<String, String> headers() {
        Map<String, String> headers = new TreeMap<>();
        launch.definition()
                .getHealth()
                .getHeaders()
                .forEach((name, value) ->
                        headers.put(name, expand(value, launch.secrets()).strip()));
        return headers;
    }

    public record FileContent(String text, boolean holdsSecret) {

        public boolean isScript() {
            return text.startsWith("#!");
        }

        @Override
        public String toString() {
            return "the content of a file";
        }
    }

    /** By each file's path. */
    public Map<String, FileContent> files() {
        Map<String, FileContent> files = new TreeMap<>();
        launch.definition().getFiles().forEach((path, content) -> files.put(path, fill(content)));
        return files;
    }

    /** Any other text, such as a guest's user data. */
    public FileContent fill(String content) {
        return new FileContent(
                expand(content, launch.secrets()), !SecretNames.in(content).isEmpty());
    }

    /** In one pass, so that nothing in a value is taken for a reference. */
    private String expand(String text, Map<String, String> secrets) {
        return REFERENCE
                .matcher(text)
                .replaceAll(reference -> Matcher.quoteReplacement(
                        reference.group(1) != null
                                ? given.getOrDefault(reference.group(1), reference.group())
                                : secrets.getOrDefault(reference.group(2), reference.group())));
    }

    private static String spell(String name) {
        return name.toUpperCase(Locale.ROOT).replaceAll("\\W", "_");
    }
}
