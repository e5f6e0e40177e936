package dev.slipway.node.reconcile;

import static dev.slipway.trust.tunnel.Frame.Kind.DATA;
import static dev.slipway.trust.tunnel.Frame.Kind.END_OF_DATA;
import static dev.slipway.trust.tunnel.Frame.Kind.ERROR_OUTPUT;
import static dev.slipway.trust.tunnel.Frame.Kind.EXEC_IN_TERMINAL;
import static dev.slipway.trust.tunnel.Frame.Kind.EXIT;
import static dev.slipway.trust.tunnel.Frame.Kind.FAULT;
import static dev.slipway.trust.tunnel.Frame.Kind.FORWARD;
import static dev.slipway.trust.tunnel.Frame.Kind.RESIZE;
import static dev.slipway.trust.tunnel.Frame.Kind.STARTED;

import dev.slipway.node.driver.detached.AttachedRun;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Endpoint;
import dev.slipway.schemas.node.Call;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.trust.tunnel.Frame;
import dev.slipway.trust.tunnel.Tunnel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens a tunnel for each call to one generation, and serves it with a command or a port. Thread-safe. */
final class Calls {

    private static final Logger log = LoggerFactory.getLogger(Calls.class);

    private static final int CONNECT_MILLIS = 10_000;
    private static final long SWEEP_SECONDS = 10;

    /** It runs out only if a descendant still has the output open, or the reader is slow. */
    private static final long LAST_OUTPUT_MILLIS = 2_000;

    private final NodeServices node;
    private final Supervisor supervisor;
    private final Set<Runnable> endings = ConcurrentHashMap.newKeySet();
    private Set<String> answered = Set.of();

    Calls(NodeServices node, Supervisor supervisor) {
        this.node = node;
        this.supervisor = supervisor;
    }

    /** Returns at once. A gateway bounds how many are open. */
    synchronized void answer(List<Call> calls) {
        Set<String> tickets = calls.stream().map(Call::getTicket).collect(Collectors.toSet());
        tickets.stream()
                .filter(ticket -> !answered.contains(ticket))
                .forEach(ticket -> Tunnel.inBackground(() -> serve(ticket)));
        answered = tickets;
    }

    /** A command does not outlive the instance that it runs beside. */
    void endCommands() {
        endings.forEach(Runnable::run);
    }

    private void serve(String ticket) throws InterruptedException {
        try (var tunnel = new Tunnel(node.controlPlane().openTunnel(ticket))) {
            Frame request = tunnel.receive();
            try {
                if (request.kind() == FORWARD) {
                    forward(request.text(), tunnel);
                } else {
                    exec(request, tunnel);
                }
            } catch (StepFailure e) {
                tunnel.send(Frame.of(FAULT, e.getMessage()));
                tunnel.receive();
            }
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
            log.info("A tunnel has ended: {}", e.getMessage());
        }
    }

    private void forward(String port, Tunnel tunnel) throws StepFailure, IOException {
        Endpoint endpoint = supervisor.endpointOf(port);
        try (var socket = new Socket()) {
            try {
                socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), CONNECT_MILLIS);
            } catch (IOException e) {
                throw new StepFailure(ErrorCode.UNHEALTHY, "the instance takes no connection on its port " + port, e);
            }
            tunnel.send(Frame.of(STARTED));
            tunnel.carry(socket);
        }
    }

    private void exec(Frame request, Tunnel tunnel) throws StepFailure, IOException, InterruptedException {
        List<String> texts = request.texts();
        AttachedRun.Terminal terminal = request.kind() == EXEC_IN_TERMINAL
                ? new AttachedRun.Terminal(texts.get(0), Integer.parseInt(texts.get(1)), Integer.parseInt(texts.get(2)))
                : null;
        AttachedRun run = node.launcher().attach(supervisor.beside(request.command(), terminal != null), terminal);
        var cutShort = new AtomicBoolean();
        Runnable ending = () -> {
            cutShort.set(true);
            end(run);
        };
        endings.add(ending);
        tunnel.onBroken(ending::run);
        try {
            tunnel.send(Frame.of(STARTED));
            Tunnel.inBackground(() -> {
                String code = Integer.toString(relayOutput(run, tunnel));
                tunnel.send(
                        cutShort.get()
                                ? Frame.of(FAULT, "its instance has been stopped or restarted")
                                : Frame.of(EXIT, code));
            });
            relayInput(run, tunnel);
        } finally {
            endings.remove(ending);
            end(run);
        }
    }

    /** Without root, the worker can neither see nor signal what runs as another user of a container. */
    private void end(AttachedRun run) {
        run.close();
        if (supervisor.isContainer()) {
            try (AttachedRun sweep = node.launcher()
                    .attach(node.drivers().asOwnerOfVolumes(run.commandThatKillsIt(), Path.of("/")), null)) {
                sweep.process().waitFor(SWEEP_SECONDS, TimeUnit.SECONDS);
            } catch (StepFailure | IOException e) {
                log.warn("A command may still run in a container: {}", e.getMessage());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Ends when the client closes the tunnel, as it does after the exit. */
    private static void relayInput(AttachedRun run, Tunnel tunnel) throws IOException, InterruptedException {
        OutputStream input = run.process().getOutputStream();
        while (true) {
            Frame frame = tunnel.receive();
            try {
                if (frame.kind() == DATA) {
                    frame.writeTo(input);
                } else if (frame.kind() == END_OF_DATA) {
                    input.close();
                } else if (frame.kind() == RESIZE) {
                    run.resize(
                            Integer.parseInt(frame.texts().get(0)),
                            Integer.parseInt(frame.texts().get(1)));
                }
            } catch (IOException unread) {
                log.debug("A command reads no more", unread);
            }
        }
    }

    /** Returns the exit code. */
    private static int relayOutput(AttachedRun run, Tunnel tunnel) throws InterruptedException {
        Process process = run.process();
        List<Thread> copiers = List.of(
                relay(run, process.getInputStream(), DATA, tunnel),
                relay(run, process.getErrorStream(), ERROR_OUTPUT, tunnel));
        int code = process.waitFor();
        for (Thread copier : copiers) {
            copier.join(LAST_OUTPUT_MILLIS);
            if (copier.isAlive()) {
                run.close();
                copier.join();
            }
        }
        return code;
    }

    /** Output that is cut short must not be followed by an exit code. */
    private static Thread relay(AttachedRun run, InputStream output, Frame.Kind kind, Tunnel tunnel) {
        return Tunnel.inBackground(() -> {
            try {
                tunnel.send(kind, output);
            } catch (IOException e) {
                tunnel.close();
                run.close();
            }
        });
    }
}
