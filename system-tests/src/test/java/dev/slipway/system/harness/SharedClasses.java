package dev.slipway.system.harness;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionTimeoutException;

/**
 * One class archive for all the servers that the tests start, where the launcher would make one for each command. That
 * of {@code up} holds the classes of every service and of Kafka. It is made before the first server starts.
 */
public final class SharedClasses {

    /** Off for benchmarks, which start the program as users do. */
    private static final boolean ON = Boolean.getBoolean("slipway.share-classes") && Program.canUseClassArchives();

    private static final Set<String> SERVERS = Set.of("up", "node", "gateway", "orchestrator");

    /** Marks the one server that does not wait for the archive. */
    private static final String MAKER = "MAKES_THE_CLASS_ARCHIVE";

    private static boolean tried;
    private static Path archive;

    private SharedClasses() {}

    /** For a JVM whose class path begins with {@link #classPath}. Empty if the tests share none. */
    public static synchronized Optional<String> option() {
        if (ON && !tried) {
            tried = true;
            try (Platform platform = Platform.startWith(Map.of(MAKER, "true"), "classes")) {
                platform.cli("nodes").succeeded();
                archive = Program.awaitClassArchive(Program.cache(), "up");
            } catch (ConditionTimeoutException e) {
                System.out.println(
                        "The servers start without a class archive, which is only slower: " + e.getMessage());
            }
        }
        return Optional.ofNullable(archive).map(file -> "-XX:SharedArchiveFile=" + file);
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
        if (SERVERS.contains(command) && variables.remove(MAKER) == null) {
            option().ifPresent(option -> variables.merge("SLIPWAY_JAVA_OPTS", option, (own, more) -> own + " " + more));
        }
    }
}
