package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Route;
import java.lang.annotation.Target;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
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
            names = "--search",
            paramLabel = "TEXT",
            description = "Only the lines that have this text, in any letter case.")
    private @Nullable String search;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on printing new lines.")
    private boolean follow;

    LogsCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        if (search != null && search.isEmpty()) {
            throw misuse("expected some text after --search");
        }
        String name = namedOrOnly(operands(1));
        Optional<Route> run = run(name).map(RunWatcher::routeOf);
        if (run.isPresent()) {
            if (workload != null || replica != null) {
                throw misuse("a run has one instance, so it takes no --workload or --replica");
            }
            Route lines = run.get().then("logs").with("search", search);
            context.patientGateway()
                    .follow(new LogStream(
                            context,
                            lines,
                            tail,
                            follow,
                            () -> gateway().get(run.get()).has("finishedAt")));
            return 0;
        }
        Target target = target(name);
        boolean ofDeployment = target.isDeployment();
        Route route = (ofDeployment ? Route.deployment(name) : Route.environment(name))
                .then("logs")
                .with("workload", workload)
                .with("replica", replica)
                .with("search", search);
        // A workload that is not there may have left lines behind, or be about to come.
        Optional<String> absence = absenceOfWorkload(name, target);
        if (follow) {
            absence.ifPresent(context.terminal()::note);
        }
        var stream =
                new LogStream(context, route, tail, follow, () -> ofDeployment && hasFallenSilent(deployment(name)));
        (follow ? context.patientGateway() : gateway()).follow(stream);
        if (!follow && absence.isPresent() && !stream.hasPrinted()) {
            throw new CommandFailedException(absence.get());
        }
        return 0;
    }

    private Optional<String> absenceOfWorkload(String name, Target target) {
        List<String> known = target.json().list("instances").stream()
                .map(instance -> instance.text("workload"))
                .distinct()
                .sorted()
                .toList();
        if (workload == null || known.contains(workload)) {
            return Optional.empty();
        }
        String others = known.isEmpty() ? "" : "; it has " + String.join(", ", known);
        return Optional.of(name + " has no instance of a workload '" + workload + "'" + others);
    }

    /** Whether it has ended, and nothing that it started is still there to print. */
    private boolean hasFallenSilent(Deployment deployment) {
        if (!deployment.hasEnded()) {
            return false;
        }
        Set<Long> started = deployment.json().list("instances").stream()
                .filter(instance -> Set.of("NEW", "RESTORED").contains(instance.text("role")))
                .map(instance -> instance.number("generation"))
                .collect(Collectors.toSet());
        return started.isEmpty()
                || gateway().get(Route.environment(deployment.environment())).list("instances").stream()
                        .noneMatch(instance -> started.contains(instance.number("generation"))
                                && !Set.of("COMPLETED", "STOPPED", "FAILED").contains(instance.text("stage")));
    }
}
