package dev.slipway.node.source.flist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.origin.AwakeClock;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Url;
import dev.slipway.schemas.status.ErrorCode;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongConsumer;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/** A server that speaks Redis's protocol, as 0-db does. Its keys are the blocks' IDs as bytes. */
final class RespStore implements Store {

    static final int USUAL_PORT = 9900;

    private static final int LONGEST_LINE = 512;
    private static final int CONNECT_MILLIS = 4000;

    /** A blocked socket does not feel an interrupt, so reads end this often. */
    private static final int LOOK_MILLIS = 200;

    private final Url site;
    private final List<List<String>> greeting = new ArrayList<>();
    private final HttpOrigins rules;
    private final Duration silence;
    private final Queue<Line> idle = new ConcurrentLinkedQueue<>();

    /** A lone user name is the server's password, as 0-fs reads it. A password is the namespace's, as rfs does. */
    RespStore(Url route, HttpOrigins rules, Duration silence) {
        site = route;
        this.rules = rules;
        this.silence = silence;
        String[] login = requireNonNullElse(route.login(), ":").split(":", 2);
        if (!login[0].isEmpty() && login[1].isEmpty()) {
            greeting.add(List.of("AUTH", login[0]));
        }
        String namespace = route.target().replaceFirst("\\?.*", "").replaceFirst(".*/", "");
        if (!namespace.isEmpty() && !namespace.equals("default")) {
            greeting.add(login[1].isEmpty() ? List.of("SELECT", namespace) : List.of("SELECT", namespace, login[1]));
        }
    }

    @Override
    public byte[] get(Block block, LongConsumer received) throws Fault, InterruptedException {
        Line line = idle.poll();
        try {
            if (line == null) {
                line = connect();
                for (List<String> command : greeting) {
                    line.ask(command.stream().map(word -> word.getBytes(UTF_8)).toList(), bytes -> {});
                }
            }
            Optional<byte[]> value =
                    line.ask(List.of("GET".getBytes(UTF_8), HexFormat.of().parseHex(block.id())), received);
            idle.add(line);
            line = null;
            return value.orElseThrow(() -> at(ErrorCode.ARTIFACT_NOT_FOUND, "no such key"));
        } catch (IOException e) {
            Fault fault = Fault.of(e);
            throw at(fault.code(), fault.getMessage());
        } finally {
            if (line != null) {
                line.close();
            }
        }
    }

    @Override
    public void close() {
        idle.forEach(Line::close);
    }

    private Line connect() throws IOException {
        IOException last = new UnknownHostException();
        for (InetAddress address : rules.addressesOf(site)) {
            var socket = new Socket(Proxy.NO_PROXY);
            try {
                socket.connect(new InetSocketAddress(address, site.port()), CONNECT_MILLIS);
                socket.setSoTimeout(LOOK_MILLIS);
                return new Line(socket);
            } catch (IOException e) {
                socket.close();
                last = e;
            }
        }
        throw last;
    }

    private Fault at(@Nullable ErrorCode code, String found) {
        String where = found + " at " + site.host() + ":" + site.port();
        return code == null ? Fault.passing(where) : Fault.permanent(code, where);
    }

    private final class Line {

        private final Socket socket;
        private final InputStream in;

        Line(Socket socket) throws IOException {
            this.socket = socket;
            in = new BufferedInputStream(socket.getInputStream());
        }

        /** Empty for an answer that has no value. Of an error only its kind is told, since the rest may quote a password. */
        Optional<byte[]> ask(List<byte[]> words, LongConsumer received)
                throws Fault, IOException, InterruptedException {
            var request = new ByteArrayOutputStream();
            request.write(("*" + words.size() + "\r\n").getBytes(UTF_8));
            for (byte[] word : words) {
                request.write(("$" + word.length + "\r\n").getBytes(UTF_8));
                request.write(word);
                request.write("\r\n".getBytes(UTF_8));
            }
            request.writeTo(socket.getOutputStream());
            String head = line();
            if (head.startsWith("+") || head.equals("$-1")) {
                return Optional.empty();
            } else if (head.startsWith("-")) {
                throw at(
                        head.matches("-(LOADING|BUSY|TRYAGAIN)\\b.*") ? null : ErrorCode.ARTIFACT_DENIED,
                        "a refusal of " + new String(words.get(0), UTF_8));
            } else if (!head.matches("\\$\\d{1,7}") || Integer.parseInt(head.substring(1)) > Block.MAX_STORED_BYTES) {
                throw at(ErrorCode.BAD_ARTIFACT, "an answer that is no block");
            }
            byte[] value = read(Integer.parseInt(head.substring(1)), received);
            line();
            return Optional.of(value);
        }

        void close() {
            Closer.closeQuietly(socket);
        }

        private String line() throws Fault, IOException, InterruptedException {
            var line = new StringBuilder();
            while (line.indexOf("\n") < 0 && line.length() < LONGEST_LINE) {
                line.append((char) read(1, bytes -> {})[0]);
            }
            return line.toString().strip();
        }

        private byte[] read(int length, LongConsumer received) throws Fault, IOException, InterruptedException {
            byte[] bytes = new byte[length];
            long movedAt = AwakeClock.nanoTime();
            for (int filled = 0; filled < length; ) {
                try {
                    int count = in.read(bytes, filled, length - filled);
                    if (count < 0) {
                        throw new EOFException();
                    }
                    filled += count;
                    received.accept(filled);
                    movedAt = AwakeClock.nanoTime();
                } catch (SocketTimeoutException notYet) {
                    if (Thread.interrupted()) {
                        throw new InterruptedException();
                    } else if (AwakeClock.since(movedAt).compareTo(silence) > 0) {
                        throw at(null, "silence");
                    }
                }
            }
            return bytes;
        }
    }
}
