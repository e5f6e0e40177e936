package dev.slipway.cli.starter;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How a process comes by its port.
 *
 * @param env the variables that tell it
 * @param ownPort the number that it insists on, or 0 if the node picks one
 */
record Listening(boolean listens, Map<String, String> env, int ownPort) {

    static final String PORT = "${PORT_HTTP}";
    static final String HOST = "${SLIPWAY_HOST}";

    /** For a server that has its port in its command, or finds it by itself. */
    static final Listening TOLD = through(Map.of());

    /** The convention of most hosts for apps. */
    static final Listening USUAL = through(Map.of("PORT", PORT, "HOST", HOST));

    private static final Listening UNKNOWN = new Listening(false, Map.of(), 0);

    private static final Pattern READS_OURS = Pattern.compile("\\bPORT_HTTP\\b");
    private static final Pattern READS_PORT =
            Pattern.compile("env\\.PORT\\b|[\"']PORT[\"']|\\bPORT\\b[^}\\n]{0,100}}\\s*=\\s*process\\.env");
    private static final Pattern NUMBER = Pattern.compile(
            "(?:\\blisten\\(\\s*(?:\\{\\s*port:\\s*)?|InetSocketAddress\\((?:[^,()]{1,40},\\s*)?|ServerSocket\\(|Server\\(\\([^,()]{1,40},\\s*)(\\d{2,5})\\b");
    private static final Pattern LISTENS =
            Pattern.compile("\\.listen\\(|serve_forever\\(|HttpServer\\.create\\(|ServerSocket\\(");
    private static final Pattern CONSTANT = Pattern.compile("(?i)\\bport\\s*=\\s*(\\d{2,5})\\b");

    static Listening through(Map<String, String> env) {
        return new Listening(true, env, 0);
    }

    /** A check of a port that nobody opens would hold the deployment for minutes, so without a sign there is none. */
    static Listening foundIn(ProjectFolder folder, List<String> sources) {
        Listening found = UNKNOWN;
        for (String source : sources) {
            String text = folder.text(source);
            if (READS_OURS.matcher(text).find()) {
                return TOLD;
            } else if (READS_PORT.matcher(text).find()) {
                return USUAL;
            } else if (!found.listens) {
                found = portIn(text, NUMBER)
                        .or(() -> LISTENS.matcher(text).find() ? portIn(text, CONSTANT) : Optional.empty())
                        .map(port -> new Listening(true, Map.of(), port))
                        .orElse(UNKNOWN);
            }
        }
        return found;
    }

    private static Optional<Integer> portIn(String text, Pattern pattern) {
        return pattern.matcher(text)
                .results()
                .map(match -> Integer.valueOf(match.group(1)))
                .filter(port -> port > 0 && port <= 65_535)
                .findFirst();
    }

    String workloadName() {
        return listens ? "web" : "app";
    }

    /** Ends a workload with its variables, its port and its check. */
    void write(Yaml yaml, Map<String, String> otherEnv) {
        Map<String, String> all = new HashMap<>(otherEnv);
        all.putAll(env);
        yaml.env(all);
        if (!listens) {
            yaml.line("# If it is a server, have it listen on the port in the variable PORT_HTTP, and add:")
                    .line("# ports: {http: {}}")
                    .line("# health: {tcp: http}");
            return;
        }
        yaml.line("ports:");
        if (ownPort == 0) {
            yaml.line("  http: {}", "a free port. {stable: 8080} gives it an address that stays");
        } else {
            yaml.line(
                    "  http: {published: " + ownPort + "}",
                    "from its code. If it read PORT_HTTP, updates would need no pause");
        }
        yaml.line("health: {tcp: http}", "or a page, as in {http: /healthz}");
    }

    List<String> notes() {
        return listens ? List.of() : List.of("Found no sign that it listens on a port, so the plan gives it none.");
    }
}
