package dev.slipway.system.harness;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One class archive for all the servers that the tests start, where the launcher would make one for each command. That
 * of {@code up} holds the classes of every service and of Kafka. The first {@code up} that runs long enough makes it.
 */
public final class SharedClasses {

    /** Off for benchmarks, which start the program as users do. */
    private static final boolean ON = Boolean.getBoolean("slipway.share-classes");

    private static final Set<String> SERVERS = Set.of("up", "node", "gateway", "orchestrator");

    private SharedClasses() {}

    /** For a test that starts so many servers that it pays to make the archive first. */
    public static void await() {
        if (ON && option().isEmpty()) {
            try (Platform unused = Platform.start("classes")) {
                Program.awaitClassArchive(Program.cache(), "up");
            }
        }
    }

    /** For a JVM whose class path begins with {@link #classPath}. Empty while there is no archive. */
    public static Optional<String> option() {
        return Program.classArchive(Program.cache(), "up")
                .map(archive -> "-XX:SharedArchiveFile=" + archive)
                // The launcher splits its options at spaces.
                .filter(option -> ON && !option.contains(" "));
    }

    /** In the launcher's order. */
    public static String classPath() {
        return Unchecked.get(() -> {
            String script = "LC_ALL=C ls -S \"$PWD\"/client/*.jar \"$PWD\"/server/*.jar";
            Process list = new ProcessBuilder("sh", "-c", script)
                    .directory(Program.installed("lib").toFile())
                    .start();
            return list.inputReader().lines().collect(Collectors.joining(":"));
        });
    }

    static void offerTo(String command, Map<String, String> variables) {
        if (ON && SERVERS.contains(command)) {
            variables.put(
                    "SLIPWAY_CACHE", command.equals("up") ? Program.cache().toString() : "");
            option().ifPresent(option -> variables.merge("SLIPWAY_JAVA_OPTS", option, (own, more) -> own + " " + more));
        }
    }
}
