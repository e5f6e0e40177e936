package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.LineStream;
import dev.slipway.cli.api.Route;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "logs",
        customSynopsis = "slipway logs [OPTIONS] [ENV | ID]",
        description = "Show what the nodes did and what the instances printed.")
final class LogsCommand extends EnvironmentCommand {

    @Option(
            names = {"-w", "--workload"},
            paramLabel = "NAME",
            description = "Only this workload.")
    private @Nullable String workload;

    @Option(
            names = {"-r", "--replica"},
            paramLabel = "N",
            description = "Only this replica.")
    private @Nullable Integer replica;

    @Option(
            names = {"-n", "--tail"},
            paramLabel = "N",
            description = "Only the last N lines.")
    private @Nullable Integer tail;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on printing new lines.")
    private boolean follow;

    LogsCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        String name = namedOrOnly(operands(1));
        boolean ofDeployment = target(name).isDeployment();
        Route route = (ofDeployment ? Route.deployment(name) : Route.environment(name))
                .then("logs")
                .with("workload", workload)
                .with("replica", replica)
                .withFlag("follow", follow);
        (follow ? context.patientGateway() : gateway()).follow(new Output(route, name, ofDeployment));
        return 0;
    }

    private final class Output implements LineStream {

        private final Route route;
        private final String name;
        private final boolean ofDeployment;
        private boolean printed;
        private boolean complete;

        Output(Route route, String name, boolean ofDeployment) {
            this.route = route;
            this.name = name;
            this.ofDeployment = ofDeployment;
        }

        /** Logs have no cursor, so after a cut only new lines are asked for. */
        @Override
        public Route route() {
            return route.with("tail", printed ? Integer.valueOf(0) : tail);
        }

        @Override
        public Map<String, String> headers() {
            return Map.of("Accept", "text/plain");
        }

        @Override
        public void accept(String line) {
            printed = true;
            terminal()
                    .printVerbatim(
                            context.wantsJson()
                                    ? Json.object().with("line", line).toCompactText()
                                    : line);
            complete = terminal().isClosed();
        }

        /** A gateway that is stopping ends its answers in good order too. */
        @Override
        public void ended() {
            complete = complete || !follow || (ofDeployment && deployment(name).hasEnded());
        }

        @Override
        public void broke() {
            if (printed && !follow) {
                throw new CommandFailedException("the logs were cut short; ask for them again");
            }
        }

        @Override
        public boolean isComplete() {
            return complete;
        }
    }
}
