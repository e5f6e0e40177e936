package dev.slipway.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.embedded.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/** The archive that the build made, installed as people do it, and called through a link. */
public final class Program {

    private static final Path SCRATCH = Path.of(property("slipway.scratch")).toAbsolutePath();
    private static final Path HOME = SCRATCH.resolve("installed");
    private static final Path LINK = Unchecked.get(Program::install);

    private Program() {}

    /** A new, empty folder that outlives the test. */
    public static Path newFolder(String name) {
        return Unchecked.get(() -> Files.createTempDirectory(SCRATCH, name + "-"));
    }

    /** A file or folder of the installation, such as {@code lib/server}. */
    public static Path installed(String path) {
        return HOME.resolve(path);
    }

    public static Path launcher() {
        return LINK;
    }

    /** Where the launcher keeps the class archives that all tests share. */
    public static Path cache() {
        return SCRATCH.resolve("cache");
    }

    /** Not in a checkout whose path has a space or the like. */
    public static boolean canUseClassArchives() {
        return HOME.toString().matches("[\\w/.+@,~-]+");
    }

    /** Waits until the launcher has made the archive of a program, such as {@code up} or {@code client}. */
    public static Path awaitClassArchive(Path cache, String program) {
        return Patience.await("the class archive of " + program + " is in " + cache)
                .until(() -> classArchive(cache, program), Optional::isPresent)
                .orElseThrow();
    }

    private static Optional<Path> classArchive(Path cache, String program) {
        try (DirectoryStream<Path> archives = Files.newDirectoryStream(cache, program + "-*.jsa")) {
            return StreamSupport.stream(archives.spliterator(), false).findAny();
        } catch (IOException noCacheYet) {
            return Optional.empty();
        }
    }

    public static Path example(String name) {
        return HOME.resolve("examples").resolve(name);
    }

    /** For a test that edits them. */
    public static Path copyOfExamples() {
        return Unchecked.get(() -> {
            Path copy = newFolder("examples");
            system("cp", "-R", example(".").toString(), copy.toString());
            return copy;
        });
    }

    /** Below the ports of outgoing connections and those that an {@code up} picks, so it stays free. Never repeats. */
    public static int freePort() {
        return Loopback.freePort(3_000, 10_000);
    }

    /** Whether this port of loopback takes a connection. */
    public static boolean listens(int port) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }

    /** Runs a command to its end. */
    public static Run run(Map<String, String> variables, Object... arguments) {
        return start(
                        Unchecked.get(() -> Files.createTempFile(SCRATCH.resolve("commands"), "", ".out")),
                        variables,
                        List.of(arguments))
                .awaitExit();
    }

    static Run start(Path output, Map<String, String> variables, List<?> arguments) {
        return Run.of(command(variables, arguments), output);
    }

    /** The command sees none of the user's own Slipway variables or data. */
    public static ProcessBuilder command(Map<String, String> variables, List<?> arguments) {
        List<String> command = new ArrayList<>(List.of(LINK.toString()));
        arguments.forEach(argument -> command.add(argument.toString()));
        var builder = new ProcessBuilder(command).directory(SCRATCH.toFile()).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("SLIPWAY_"));
        builder.environment().put("XDG_DATA_HOME", SCRATCH.resolve("no-data").toString());
        builder.environment()
                .put("XDG_CONFIG_HOME", SCRATCH.resolve("no-config").toString());
        builder.environment().put("SLIPWAY_CACHE", cache().toString());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().putAll(variables);
        builder.environment()
                .merge("SLIPWAY_JAVA_OPTS", property("slipway.java-options"), (own, all) -> all + " " + own);
        if (command.size() > 1) {
            SharedClasses.offerTo(command.get(1), builder.environment());
        }
        return builder;
    }

    private static Path install() throws IOException, InterruptedException {
        system("rm", "-rf", SCRATCH.toString());
        Files.createDirectories(HOME);
        Files.createDirectories(SCRATCH.resolve("commands"));
        system("tar", "-xf", property("slipway.archive"), "--strip-components=1", "-C", HOME.toString());
        return Files.createSymbolicLink(SCRATCH.resolve("slipway"), HOME.resolve("bin/slipway"));
    }

    /** The environment of any process. Empty once it has ended. */
    public static Map<String, String> variablesOf(ProcessHandle process) {
        try {
            String all = Files.readString(Path.of("/proc/" + process.pid() + "/environ"), StandardCharsets.ISO_8859_1);
            return Arrays.stream(all.split("\0"))
                    .map(variable -> variable.split("=", 2))
                    .filter(pair -> pair.length == 2)
                    .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> second));
        } catch (IOException goneOrAnotherUsers) {
            return Map.of();
        }
    }

    public static void system(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes());
        assertThat(process.waitFor()).as("%s: %s", List.of(command), output).isZero();
    }

    private static String property(String name) {
        return Objects.requireNonNull(
                System.getProperty(name), "Run these tests with `mvn verify`, which sets " + name);
    }
}
