package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.slipway.cli.command.Commands;
import dev.slipway.cli.terminal.Input;
import dev.slipway.cli.terminal.Size;
import dev.slipway.cli.terminal.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;

/** An HTTP server that gives prepared answers in order, for the faults that a real gateway cannot be asked to have. */
final class ScriptedGateway implements AutoCloseable {

    final List<Request> requests = new CopyOnWriteArrayList<>();
    final Map<String, String> environment = new HashMap<>();

    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private final HttpServer server;
    private byte[] input = new byte[0];

    ScriptedGateway() throws IOException {
        this(HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0));
    }

    private ScriptedGateway(HttpServer server) {
        this.server = server;
        server.createContext("/", exchange -> {
            requests.add(new Request(
                    exchange.getRequestMethod() + " " + exchange.getRequestURI(),
                    exchange.getRequestHeaders(),
                    exchange.getRequestBody().readAllBytes()));
            Objects.requireNonNullElse(answers.poll(), whole(418, "")).give(exchange);
        });
        server.start();
        environment.put("SLIPWAY_URL", url());
        environment.put("SLIPWAY_TOKEN", "secret");
        environment.put("XDG_CONFIG_HOME", "/nonexistent");
    }

    static ScriptedGateway withTls(SSLContext tls) throws IOException {
        HttpsServer server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        return new ScriptedGateway(server);
    }

    /** Standard input of the commands that follow. */
    ScriptedGateway input(String text) {
        input = text.getBytes(UTF_8);
        return this;
    }

    String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    /** Single quotes in the body stand for double ones. */
    ScriptedGateway answer(int status, String body) {
        answers.add(whole(status, body));
        return this;
    }

    /** Sends the start of an answer and drops the connection. */
    ScriptedGateway cutAfter(String start) {
        answers.add(exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(start.replace('\'', '"').getBytes(UTF_8));
            exchange.getResponseBody().flush();
            throw new IOException("cut");
        });
        return this;
    }

    Result run(String... args) {
        return runOn(Optional.empty(), args);
    }

    Result runOn(Optional<Size> screen, String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int code = Commands.execute(
                environment,
                new Terminal(new PrintStream(out), new PrintStream(err), environment, () -> screen),
                Input.piped(new ByteArrayInputStream(input)),
                args);
        return new Result(code, out.toString(UTF_8), err.toString(UTF_8));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private static Answer whole(int status, String body) {
        return exchange -> {
            byte[] bytes = body.replace('\'', '"').getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
            exchange.getResponseBody().write(bytes);
            exchange.close();
        };
    }

    record Request(String line, Headers headers, byte[] body) {

        String text() {
            return new String(body, UTF_8);
        }
    }

    record Result(int code, String out, String err) {}

    private interface Answer {
        void give(HttpExchange exchange) throws IOException;
    }
}
