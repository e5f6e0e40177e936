package dev.slipway.cli.watch;

import static java.util.stream.Collectors.joining;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Instance;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Terminal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Prints a line for each event, and now and then one for each transfer. For logs and pipes. */
final class PlainDisplay implements Display {

    private static final long PROGRESS_EVERY_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final int MAX_TRANSFERS = 10;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    private final Terminal terminal;
    private final UnaryOperator<String> commandLine;
    private final Set<String> jobs = new HashSet<>();
    private long progressShownAt = System.nanoTime();
    private String condition = "queued";

    PlainDisplay(Terminal terminal, Deployment first, UnaryOperator<String> commandLine) {
        this.commandLine = commandLine;
        this.terminal = terminal;
        noteJobs(first);
        terminal.print(Wording.activity(first) + ": deployment " + first.id());
    }

    @Override
    public void event(Json event) {
        print(
                event.time("time").orElseGet(Instant::now),
                Wording.subject(event),
                Instance.stageForPeople(event.text("stage"), jobs.contains(event.text("workload"))),
                event.text("message"));
    }

    @Override
    public void status(Deployment deployment) {
        noteJobs(deployment);
        String now = Wording.condition(deployment);
        if (!now.equals(condition) && deployment.state().equals("QUEUED")) {
            print(Instant.now(), now);
        }
        if (!now.equals(condition) && deployment.awaiting().equals("APPROVAL")) {
            Checkpoints.lines(deployment, commandLine).forEach(terminal::print);
        }
        condition = now;
        if (System.nanoTime() - progressShownAt < PROGRESS_EVERY_NANOS) {
            return;
        }
        progressShownAt = System.nanoTime();
        deployment.instances().stream()
                .filter(instance ->
                        Board.isBusy(instance) && instance.progress().isPresent())
                .limit(MAX_TRANSFERS)
                .forEach(instance -> print(
                        Instant.now(),
                        instance.name() + " on " + instance.node(),
                        instance.stageForPeople(),
                        Gauge.inWords(instance.progress().orElseThrow())));
    }

    /** An event does not say whether its workload is a job. */
    private void noteJobs(Deployment deployment) {
        deployment.instances().stream()
                .filter(Instance::job)
                .map(Instance::workload)
                .forEach(jobs::add);
    }

    private void print(Instant time, String... parts) {
        terminal.print(TIME.format(time)
                + Stream.of(parts).filter(part -> !part.isEmpty()).collect(joining("  ", "  ", "")));
    }
}
