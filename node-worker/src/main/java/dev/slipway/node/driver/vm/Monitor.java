package dev.slipway.node.driver.vm;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Talks QMP to the QEMU that runs in a folder. Each question has a connection of its own, and a time limit. */
record Monitor(Path folder) {

    static final String SOCKET = "monitor";
    static final String PID_FILE = "qemu.pid";

    private static final long TIMEOUT_SECONDS = 5;

    /** What a QEMU that was killed leaves behind. */
    void forget() throws IOException {
        Files.deleteIfExists(folder.resolve(SOCKET));
        Files.deleteIfExists(folder.resolve(PID_FILE));
    }

    boolean usesKvm() throws IOException {
        return ask("query-kvm", "{}").path("enabled").asBoolean();
    }

    /** One of QEMU's run states, such as {@code running} or {@code io-error}. */
    String runState() throws IOException {
        return ask("query-status", "{}").path("status").asString("");
    }

    /** Whether a write has failed for lack of room. */
    boolean hasAFullDisk() throws IOException {
        return ask("query-block", "{}")
                .valueStream()
                .anyMatch(disk -> disk.path("io-status").asString("").equals("nospace"));
    }

    /** The write that has failed is tried again. */
    void resume() throws IOException {
        ask("cont", "{}");
    }

    void pressPowerButton() throws IOException {
        ask("system_powerdown", "{}");
    }

    /** The connections through this port of the node that the guest has accepted, by their descriptors. */
    Set<String> accepted(int port) throws IOException {
        // Its columns: protocol and state, descriptor, the node's address and port, the guest's address and port.
        return ask("human-monitor-command", "{\"command-line\": \"info usernet\"}")
                .asString()
                .lines()
                .map(line -> line.strip().split("\\s+"))
                .filter(row -> row.length > 3 && row[3].equals(Integer.toString(port)))
                .filter(row -> row[0].equals("TCP[ESTABLISHED]") || row[0].equals("TCP[CLOSE_WAIT]"))
                .map(row -> row[1])
                .collect(Collectors.toSet());
    }

    private JsonNode ask(String command, String arguments) throws IOException {
        try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            var finished = new CompletableFuture<Void>();
            // A channel has no time limit of its own, but closing it ends a wait.
            var unused = finished.orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS).exceptionally(late -> {
                close(channel);
                return null;
            });
            try {
                channel.connect(address());
                var answers = new BufferedReader(Channels.newReader(channel, StandardCharsets.UTF_8));
                exchange(channel, answers, "qmp_capabilities", "{}");
                return exchange(channel, answers, command, arguments);
            } catch (JacksonException e) {
                throw new IOException("QEMU's answer to " + command + " is not JSON", e);
            } finally {
                finished.complete(null);
            }
        }
    }

    /** Passes over the greeting and any events. */
    private static JsonNode exchange(SocketChannel channel, BufferedReader answers, String command, String arguments)
            throws IOException {
        channel.write(StandardCharsets.UTF_8.encode(
                "{\"execute\": \"%s\", \"arguments\": %s}\n".formatted(command, arguments)));
        for (String line = answers.readLine(); line != null; line = answers.readLine()) {
            JsonNode message = JsonMapper.shared().readTree(line);
            if (message.has("error")) {
                throw new IOException("QEMU refused " + command + ": " + message.path("error"));
            }
            if (message.has("return")) {
                return message.path("return");
            }
        }
        throw new EOFException("QEMU did not answer " + command);
    }

    /** A socket's path has room for about 100 bytes, and the way through QEMU's working folder is always that short. */
    private UnixDomainSocketAddress address() throws IOException {
        Path shortcut =
                Path.of("/proc", Files.readString(folder.resolve(PID_FILE)).strip(), "cwd");
        if (!Files.isSameFile(shortcut, folder)) {
            throw new IOException("QEMU has ended, and another process has its number");
        }
        return UnixDomainSocketAddress.of(shortcut.resolve(SOCKET));
    }

    private static void close(SocketChannel channel) {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
