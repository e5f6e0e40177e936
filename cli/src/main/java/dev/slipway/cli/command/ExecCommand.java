package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Size;
import dev.slipway.cli.terminal.Stty;
import dev.slipway.cli.terminal.Units;
import dev.slipway.trust.tunnel.Frame;
import dev.slipway.trust.tunnel.Pipe;
import dev.slipway.trust.tunnel.Tunnel;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "exec",
        customSynopsis = "slipway exec [OPTIONS] ENV WORKLOAD -- COMMAND...",
        description = {
            "Run a command beside a running instance, and exit with its code.",
            "It gets a terminal if it is started at one. Otherwise bytes pass unchanged."
        })
final class ExecCommand extends WorkloadCommand {
    private static final long LOOK_AT_SIZE_MILLIS = 500;

    @Option(
            names = {"-r", "--replica"},
            paramLabel = "N",
            description = "Which replica. Default: one that serves.")
    private @Nullable Integer replica;

    @Option(
            names = {"-T", "--no-terminal"},
            description = "Give it no terminal.")
    private boolean noTerminal;

    ExecCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        Subject subject = subject(Integer.MAX_VALUE);
        if (subject.rest().isEmpty() || subject.rest().get(0).isBlank()) {
            throw misuse("expected the command after --");
        } else if (context.wantsJson()) {
            throw misuse("exec passes on what the command prints, and so has no --json");
        }
        Route route = subject.route("exec").with("replica", replica);
        try {
            Optional<Size> size =
                    !noTerminal && context.input().isKeyboard() ? terminal().size() : Optional.empty();
            try (Tunnel tunnel = gateway().tunnel(route, request(subject.rest(), size));
                    Stty unused = size.isPresent() ? Stty.raw() : null) {
                size.ifPresent(first -> Tunnel.inBackground(() -> followSize(first, tunnel)));
                Tunnel.inBackground(() -> sendInput(tunnel));
                return relayOutput(tunnel);
            }
        } catch (IOException e) {
            throw new CommandFailedException("the command was cut off: " + e.getMessage(), e);
        }
    }

    private Frame request(List<String> command, Optional<Size> size) {
        Stream<String> terminal = size.stream()
                .flatMap(known -> Stream.of(
                        context.variables().getOrDefault("TERM", "xterm"),
                        Integer.toString(known.rows()),
                        Integer.toString(known.columns())));
        Frame request = Frame.of(
                size.isPresent() ? Frame.Kind.EXEC_IN_TERMINAL : Frame.Kind.EXEC,
                Stream.concat(terminal, command.stream()).toArray(String[]::new));
        if (request.encode().length > Pipe.MAX_MESSAGE_BYTES) {
            throw misuse("expected a command of at most " + Units.bytes(Pipe.MAX_MESSAGE_BYTES)
                    + "; give it the rest as input");
        }
        return request;
    }

    /** Input that cannot be read to its end must not pass for whole. */
    private void sendInput(Tunnel tunnel) {
        try {
            tunnel.send(Frame.Kind.DATA, context.input().stream());
            tunnel.send(Frame.of(Frame.Kind.END_OF_DATA));
        } catch (IOException e) {
            tunnel.close();
        }
    }

    private void followSize(Size first, Tunnel tunnel) throws IOException, InterruptedException {
        Size told = first;
        while (true) {
            Thread.sleep(LOOK_AT_SIZE_MILLIS);
            Size now = terminal().size().orElse(told);
            if (!now.equals(told)) {
                tunnel.send(Frame.of(Frame.Kind.RESIZE, Integer.toString(now.rows()), Integer.toString(now.columns())));
                told = now;
            }
        }
    }

    private int relayOutput(Tunnel tunnel) throws IOException {
        while (true) {
            Frame frame = tunnel.receive();
            switch (frame.kind()) {
                case DATA -> frame.writeTo(terminal().rawOutput());
                case ERROR_OUTPUT -> frame.writeTo(terminal().rawErrors());
                case FAULT -> throw new IOException(frame.text());
                case EXIT -> {
                    return Integer.parseInt(frame.text());
                }
                default -> {}
            }
            if (terminal().isClosed()) {
                throw new IOException("its output cannot be written");
            }
        }
    }
}
