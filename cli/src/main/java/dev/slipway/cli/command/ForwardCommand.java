package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.trust.tunnel.Frame;
import dev.slipway.trust.tunnel.Tunnel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "forward",
        customSynopsis = "slipway forward [OPTIONS] ENV WORKLOAD PORT",
        description = {
            "Bring a port of a running instance to this machine's loopback.",
            "PORT is its name in the plan, or its number."
        })
final class ForwardCommand extends WorkloadCommand {
    private static final int LAST_PORT = 65_535;
    private static final int ASK_FOR_THE_TOKEN_MILLIS = 5_000;

    @Option(
            names = {"-l", "--local"},
            paramLabel = "PORT",
            description = "Where to listen. Default: any free port.")
    private int local;

    @Option(
            names = {"-r", "--replica"},
            paramLabel = "N",
            description = "Which replica. Default: one that serves.")
    private @Nullable Integer replica;

    ForwardCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        Subject subject = subject(1);
        if (subject.rest().isEmpty()) {
            throw misuse("name the port");
        } else if (local < 0 || local > LAST_PORT) {
            throw misuse("expected a local port of at most " + LAST_PORT + ", found " + local);
        }
        String port = subject.rest().get(0);
        Supplier<Tunnel> opener = () ->
                gateway().tunnel(subject.route("forward").with("replica", replica), Frame.of(Frame.Kind.FORWARD, port));
        try (var listener = new ServerSocket(local, 0, InetAddress.getLoopbackAddress())) {
            // What is wrong shows now, and not at the first connection.
            opener.get().close();
            String address = listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
            context.show(
                    Json.object().with("address", address),
                    unused -> terminal()
                            .print(address + " leads to the port " + port + " of " + subject.workload()
                                    + ". Press Ctrl-C to stop."));
            listener.setSoTimeout(ASK_FOR_THE_TOKEN_MILLIS);
            while (true) {
                acceptOne(listener, opener);
            }
        } catch (IOException e) {
            throw new CommandFailedException("cannot listen on port " + local + ": " + e.getMessage(), e);
        }
    }

    private void acceptOne(ServerSocket listener, Supplier<Tunnel> opener) throws IOException {
        try {
            Socket socket = listener.accept();
            Tunnel.inBackground(() -> {
                try (socket;
                        Tunnel tunnel = opener.get()) {
                    tunnel.carry(socket);
                } catch (IOException | CommandFailedException e) {
                    terminal().note("A connection has ended: " + e.getMessage());
                }
            });
        } catch (SocketTimeoutException quiet) {
            // It throws once the token has ended.
            context.patientGateway().get(Route.of("whoami"));
        }
    }
}
