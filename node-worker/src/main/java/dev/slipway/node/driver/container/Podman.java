package dev.slipway.node.driver.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.driver.detached.ProcessFacts;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.origin.AwakeClock;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * A Podman that shares no configuration, image or container with the machine's own. Its images and containers are in
 * one folder on the disk. Its settings, its locks and all secrets are in another, which is kept in memory.
 */
final class Podman {

    static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** Also writes the strings and lists of TOML. */
    static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(JsonWriteFeature.ESCAPE_FORWARD_SLASHES)
            .build();

    /** The name in memory of the policy under which a build takes no image from anywhere else. */
    static final String OWN_IMAGES_ONLY = "build-policy.json";

    private static final String POLICY =
            "{\"default\": [{\"type\": \"reject\"}], \"transports\": {\"%s\": {\"\": [{\"type\": \"insecureAcceptAnything\"}]}}}";
    private static final int MAX_OUTPUT_BYTES = 1 << 20;
    private static final Duration LONGEST_CLEAN_UP = Duration.ofSeconds(10);
    private static final Path NO_INPUT = Path.of("/dev/null");
    private static final String PRIVATE = "rwx------";

    private final Host host;
    private final Path folder;
    private final Path memory;
    private volatile Choice choice;
    private boolean setUp;

    /** The settings that have to be found by trying. */
    record Choice(String runtime, String storageDriver, Network.Provider network) {}

    /** How a command ended. */
    record Result(int code, String output, String errors) {

        /** The output of a command that has worked. */
        String orThrow(String what) throws IOException {
            if (code != 0) {
                throw new IOException(what + " failed: " + complaint());
            }
            return output;
        }

        /** The last line of the errors, which names the cause. */
        String complaint() {
            return errors.strip()
                    .lines()
                    .reduce((first, second) -> second)
                    .orElse("exit code " + code)
                    .replaceFirst("^Error: ", "")
                    .replaceAll("\\p{Cc}", " ");
        }
    }

    Podman(Host host, Path folder, Choice choice) {
        this.host = host;
        this.folder = folder;
        this.choice = choice;
        // Short, because the paths of sockets below it are limited.
        String name = UUID.nameUUIDFromBytes(folder.toString().getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(0, 16);
        Path full = host.memoryFolder().resolve("slipway").resolve(name);
        // slirp4netns has a socket below it, whose path may have 107 bytes. A store stays with the folder that it was
        // made with.
        memory = isLinkedTo(full)
                ? full
                : full.resolveSibling(Long.toString(Long.parseUnsignedLong(name, 16) >>> 23, 36));
    }

    private boolean isLinkedTo(Path memory) {
        try {
            return Files.readSymbolicLink(folder.resolve("storage/secrets")).startsWith(memory);
        } catch (IOException noStoreYet) {
            return false;
        }
    }

    Host host() {
        return host;
    }

    Choice choice() {
        return choice;
    }

    /** Takes the settings that a later trial has found. */
    synchronized void choose(Choice found) {
        if (!found.equals(choice)) {
            choice = found;
            setUp = false;
        }
    }

    /** The driver that the storage in this folder was made with, and must keep. */
    static Optional<String> storageDriverIn(Path folder) {
        return Stream.of("overlay", "vfs")
                .filter(driver -> Files.exists(folder.resolve("storage").resolve(driver + "-images")))
                .findFirst();
    }

    /** Where a file of this name is private and reaches no disk. */
    Path inMemory(String name) throws IOException {
        setUp();
        return memory.resolve(name);
    }

    Path onDisk(String name) throws IOException {
        setUp();
        return folder.resolve(name);
    }

    /** To run it detached. */
    Program program(Path workingFolder, String... arguments) throws IOException {
        return new Program(command(List.of(arguments)), variables(), workingFolder);
    }

    /** The same as the last words of another command, which gets the rights that Podman has. */
    Program programBelow(List<String> other, Path workingFolder, List<String> arguments) throws IOException {
        return new Program(
                asOwnerOfAll(Stream.concat(other.stream(), command(arguments).stream())
                        .toList()),
                variables(),
                workingFolder);
    }

    /** Gives the output of a command that must work. */
    String run(String... arguments) throws IOException, InterruptedException {
        return attempt(List.of(arguments), TIMEOUT).orThrow("podman " + arguments[0]);
    }

    /** The command has ended when this returns or throws, and ends with the worker if that is killed. */
    Result attempt(List<String> arguments, Duration timeout) throws IOException, InterruptedException {
        return execute(command(arguments), "podman " + arguments.get(0), NO_INPUT, timeout);
    }

    /** Gives a command that must work a file to read. */
    void feed(Path input, String... arguments) throws IOException, InterruptedException {
        execute(command(List.of(arguments)), "podman " + arguments[0], input, TIMEOUT)
                .orThrow("podman " + arguments[0]);
    }

    /** Runs a program of the node's with a right to the files of every user of a container. */
    Result asOwnerOfAll(List<String> words, Duration timeout) throws IOException, InterruptedException {
        setUp();
        return execute(asOwnerOfAll(words), words.get(0), NO_INPUT, timeout);
    }

    private List<String> asOwnerOfAll(List<String> words) throws IOException {
        return host.isRoot()
                ? words
                : command(Stream.concat(Stream.of("unshare"), words.stream()).toList());
    }

    private Result execute(List<String> words, String name, Path input, Duration timeout)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        host.program("setpriv")
                .ifPresent(setpriv -> command.addAll(List.of(setpriv.toString(), "--pdeathsig", "KILL")));
        command.addAll(words);
        Path streams = Files.createTempDirectory(memory, "command");
        try {
            var builder = new ProcessBuilder(command)
                    .directory(memory.toFile())
                    .redirectInput(input.toFile())
                    .redirectOutput(streams.resolve("out").toFile())
                    .redirectError(streams.resolve("err").toFile());
            builder.environment().clear();
            builder.environment().putAll(variables());
            int code = await(builder.start(), timeout, name);
            return new Result(code, read(streams.resolve("out")), read(streams.resolve("err")));
        } finally {
            DataFolder.deleteTree(streams);
        }
    }

    /** Deletes both folders. No container may be left. A later command starts afresh. */
    synchronized void erase() throws IOException, InterruptedException {
        awaitCleanUps();
        if (!host.isRoot() && Files.exists(folder)) {
            reclaim(folder);
            endPauseProcess();
        }
        setUp = false;
        DataFolder.deleteTree(folder);
        DataFolder.deleteTree(memory);
    }

    /** Keeps the images, and leaves nothing running or in memory. No container may be left. */
    synchronized void rest() throws IOException, InterruptedException {
        awaitCleanUps();
        endPauseProcess();
        setUp = false;
        DataFolder.deleteTree(memory);
    }

    /** Without root, what containers have written belongs to subordinate users, and only Podman can take it back. */
    void reclaim(Path path) throws IOException, InterruptedException {
        attempt(List.of("unshare", "chown", "-R", "-h", "0:0", "--", path.toString()), TIMEOUT);
    }

    /** The length of all files in a folder that belongs to subordinate users. A file that goes meanwhile is no fault. */
    Optional<Long> measure(Path folder) throws IOException, InterruptedException {
        String total = attempt(List.of("unshare", "du", "-sb", "--", folder.toString()), TIMEOUT)
                .output()
                .split("\\s", 2)[0];
        return total.matches("\\d{1,18}") ? Optional.of(Long.valueOf(total)) : Optional.empty();
    }

    /** For one job that must leave nothing in this one's folders. Erase it afterwards. */
    Podman scratch() {
        return new Podman(host, folder.resolveSibling("podman-" + UUID.randomUUID()), choice);
    }

    /** When a container ends, conmon starts a Podman of its own to clean up, which would make the folders again. */
    private void awaitCleanUps() throws InterruptedException {
        long deadline = System.nanoTime() + LONGEST_CLEAN_UP.toNanos();
        while (System.nanoTime() - deadline < 0
                && ProcessHandle.allProcesses()
                        .anyMatch(process ->
                                process.info().commandLine().orElse("").contains(memory.toString()))) {
            Thread.sleep(20);
        }
    }

    /** Without root, Podman keeps its user namespace alive with a process that sleeps. If that has ended, its ID may be another's. */
    private void endPauseProcess() throws IOException {
        Path file = memory.resolve("tmp/pause.pid");
        String pid = Files.exists(file) ? read(file).strip() : "";
        if (pid.matches("\\d{1,9}")) {
            ProcessHandle.of(Long.parseLong(pid)).filter(Podman::isPause).ifPresent(ProcessHandle::destroyForcibly);
        }
    }

    /** Podman leaves the sleeping to catatonit, if it finds one. */
    private static boolean isPause(ProcessHandle process) {
        return ProcessFacts.of(process.pid()).stream()
                .flatMap(facts -> facts.command().stream().limit(1))
                .anyMatch(program -> program.endsWith("catatonit") || program.endsWith("podman"));
    }

    private List<String> command(List<String> arguments) throws IOException {
        setUp();
        Path podman = host.program("podman").orElseThrow(() -> new IOException("podman is not installed"));
        List<String> command = new ArrayList<>(
                List.of(podman.toString(), "--tmpdir", memory.resolve("tmp").toString()));
        command.addAll(arguments);
        return command;
    }

    private Map<String, String> variables() {
        Map<String, String> variables = host.variables();
        variables.put("CONTAINERS_CONF", memory.resolve("containers.conf").toString());
        variables.put("CONTAINERS_STORAGE_CONF", memory.resolve("storage.conf").toString());
        variables.put(
                "CONTAINERS_REGISTRIES_CONF", memory.resolve("registries.conf").toString());
        variables.put("TMPDIR", folder.resolve("tmp").toString());
        return variables;
    }

    private synchronized void setUp() throws IOException {
        if (setUp) {
            return;
        }
        Path storage = folder.resolve("storage");
        for (Path own : List.of(storage, folder.resolve("tmp"), memory.resolve("tmp"), memory.resolve("secrets"))) {
            Files.createDirectories(
                    own, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(PRIVATE)));
        }
        if (!Files.isSymbolicLink(storage.resolve("secrets"))) {
            Files.createSymbolicLink(storage.resolve("secrets"), memory.resolve("secrets"));
        }
        configure("containers.conf", """
                [containers]
                default_ulimits = %s
                log_driver = "none"
                http_proxy = false
                [engine]
                runtime = %s
                cgroup_manager = %s
                events_logger = "none"
                lock_type = "file"
                [network]
                network_config_dir = %s
                """.formatted(
                        toml(host.ulimits()),
                        toml(choice.runtime()),
                        toml(host.cgroupManager()),
                        toml(memory.resolve("networks").toString())));
        configure("storage.conf", """
                [storage]
                driver = %s
                graphroot = %2$s
                rootless_storage_path = %2$s
                runroot = %3$s
                [storage.options.overlay]
                skip_mount_home = "true"
                """.formatted(
                        toml(choice.storageDriver()),
                        toml(storage.toString()),
                        toml(memory.resolve("storage").toString())));
        configure("registries.conf", "");
        // Podman is only ever given local files whose digests have been verified.
        configure("policy.json", POLICY.formatted("dir"));
        configure(OWN_IMAGES_ONLY, POLICY.formatted("containers-storage"));
        setUp = true;
    }

    /** Atomically, since the containers of an earlier worker may read it at any time. */
    private void configure(String name, String content) throws IOException {
        Files.move(
                Files.writeString(memory.resolve(name + ".new"), content),
                memory.resolve(name),
                StandardCopyOption.ATOMIC_MOVE);
    }

    private static String toml(Object value) {
        return JSON.writer().without(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(value);
    }

    private static int await(Process process, Duration timeout, String name) throws IOException, InterruptedException {
        try {
            if (!AwakeClock.waitFor(process, timeout)) {
                throw new IOException(name + " did not end within " + timeout.toSeconds() + " s");
            }
            return process.exitValue();
        } finally {
            if (process.isAlive()) {
                List<ProcessHandle> helpers = process.descendants().toList();
                process.destroyForcibly();
                helpers.forEach(ProcessHandle::destroyForcibly);
                process.onExit().join();
            }
        }
    }

    private static String read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(MAX_OUTPUT_BYTES), UTF_8);
        }
    }
}
