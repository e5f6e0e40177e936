package dev.slipway.orchestrator.environment;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.LastExit;
import dev.slipway.orchestrator.status.Stage;
import dev.slipway.schemas.plan.Volumes;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a node's report makes of an instance.
 *
 * @param instance as it is afterwards
 * @param isNews whether something happened, and not only figures have moved
 * @param changedAnything false if the node only said again what was known, as it does for every assignment
 * @param isFirstStart whether its volumes may hold data from now on
 */
public record Observation(Instance instance, boolean isNews, boolean changedAnything, boolean isFirstStart) {

    private static final int MAX_MESSAGE = 2000;
    /** A plan's ports, those that it exposes, and an image's. */
    private static final int MOST_ADDRESSES = 300;

    private static final Pattern ADDRESS = Pattern.compile(".{1,255}:\\d{1,5}");
    private static final Pattern DIGEST = Pattern.compile("[0-9a-f]{64}");
    private static final Pattern REVISION = Pattern.compile("[0-9a-f-]{32,64}");
    private static final Pattern SIGNAL = Pattern.compile("[\\w+ -]{1,32}");
    private static final Set<Stage> ENDS = EnumSet.of(Stage.STOPPED, Stage.COMPLETED, Stage.FAILED);
    private static final Set<Stage> STARTED = EnumSet.of(Stage.STARTING, Stage.HEALTH_CHECKING, Stage.RUNNING);

    /** Throws for a report that no worker would send. */
    public static void check(Report report) {
        String signal = Optional.ofNullable(report.vitals().lastExit())
                .map(LastExit::signal)
                .orElse(null);
        if (report.sender().generation() < 0
                || !isNullOr(DIGEST, report.sha256())
                || !isNullOr(REVISION, report.revision())
                || !isNullOr(REVISION, report.content().polledRevision())
                || !isNullOr(SIGNAL, signal)
                || report.addresses().size() > MOST_ADDRESSES
                || !report.addresses().values().stream().allMatch(ADDRESS.asMatchPredicate())) {
            throw new IllegalArgumentException(
                    "expected a generation, a SHA-256 and a revision in hex, a signal's name, and addresses as host:port");
        }
        if (report.proxy() != null
                && !report.proxy().routes().stream()
                        .allMatch(route ->
                                route.canary().isSound() && route.baseline().isSound())) {
            throw new IllegalArgumentException("expected counts of requests that add up");
        }
    }

    static Optional<Observation> of(Instance before, Report report, Instant now) {
        if (!counts(before, report.sender())) {
            return Optional.empty();
        }
        Report last = before.report();
        Report kept = remembered(before, report);
        boolean newStage = last == null || last.stage() != report.stage();
        boolean news = newStage || report.sender().kind() == Report.Kind.STAGE;
        // A node that says again and again that it is still stopping something is getting nowhere.
        // One that is deleting a stack says so itself if that stalls.
        boolean answers = !before.is(Phase.RETIRED)
                || newStage
                || (before.spec().purge() && before.spec().volumes().contains(Volumes.STACK));
        Instance.Contact contact = before.contact();
        boolean sick = report.stage() == Stage.RUNNING && !report.vitals().healthy();
        Instance after = ended(watched(before.withReport(kept), now), report)
                .withAilment(before.ailment().found(sick, now));
        after = after.withContact(
                contact.at(now, answers ? 0 : contact.unanswered(), contact.unsent() || after.is(Phase.ENDED)));
        boolean repeats = last != null
                && contact.unanswered() == 0
                && !ENDS.contains(report.stage())
                && last.withSender(kept.sender()).equals(kept)
                && after.run().equals(before.run());
        return Optional.of(new Observation(after, news, news || !repeats, showsFirstStart(before, report)));
    }

    /** A first start that has failed and left nothing in its volumes does not tie the replica to its node. */
    VolumeLocation applyTo(VolumeLocation location) {
        Report report = requireNonNull(instance.report());
        if (isFirstStart) {
            return location.withStarted(instance.spec().volumes().stream()
                    .filter(location.volumes()::contains)
                    .toList());
        }
        boolean neverCameUp =
                (report.stage() == Stage.FAILED || report.stage() == Stage.STOPPED) && !instance.wasEstablished();
        return neverCameUp
                ? location.without(instance.run().madeVolumes().stream()
                        .filter(name -> report.emptyVolumes().contains(name) && !name.equals(Volumes.STACK))
                        .toList())
                : location;
    }

    private static boolean isNullOr(Pattern pattern, @Nullable String text) {
        return text == null || pattern.matcher(text).matches();
    }

    private static boolean counts(Instance instance, Report.Sender sender) {
        Report last = instance.report();
        return (last == null || sender.follows(last.sender()))
                && (instance.isAssigned() || instance.is(Phase.RETIRED))
                && sender.node().equals(instance.node())
                && sender.workload().equals(instance.workload())
                && sender.replica() == instance.replica();
    }

    /** A lapse is noted here and not in a pass, since that may come only after the instance has recovered. */
    private static Instance watched(Instance instance, Instant now) {
        Instance.Run run = instance.run();
        Report report = requireNonNull(instance.report());
        if (!instance.isUp() || run.lapse() != null) {
            return instance;
        }
        Instant establishedAt = requireNonNullElse(run.establishedAt(), now);
        Failure lapse = lapseOf(instance, report);
        // A worker of 0.1.0 makes no check for this, so its answer to a question at the end has to do.
        boolean settled = lapse == null
                && report.vitals().healthy()
                && requireNonNullElse(report.vitals().settled(), !now.isBefore(establishedAt.plus(run.probation())));
        return instance.withRun(run.withEstablishedAt(establishedAt)
                .withLapse(lapse)
                .withProbation(settled ? Duration.ZERO : run.probation()));
    }

    private static @Nullable Failure lapseOf(Instance instance, Report report) {
        LastExit exit = report.vitals().lastExit();
        if (exit != null || report.vitals().restarts() > 0) {
            return instance.failing(
                    ErrorCode.EXITED,
                    "Expected it to keep running after it had come up, and it "
                            + (exit == null ? "exited" : exit.describe()) + ".");
        } else if (report.stage() == Stage.RUNNING && !report.vitals().healthy()) {
            return instance.failing(
                    ErrorCode.UNHEALTHY,
                    "It had come up, and then turned unhealthy: "
                            + requireNonNullElse(report.message(), "its check fails"));
        }
        return null;
    }

    private static Instance ended(Instance instance, Report report) {
        if (instance.is(Phase.RETIRED) && !(instance.spec().purge() && report.stage() == Stage.FAILED)) {
            return report.stage() == Stage.STOPPED ? instance.withPhase(Phase.ENDED) : instance;
        } else if (report.stage() == Stage.COMPLETED && instance.isRunning()) {
            return instance.asCompleted();
        } else if (report.stage() == Stage.FAILED) {
            Failure error = report.error();
            return instance.withSetbacks(instance.setbacks()
                    .withFailure(
                            error == null
                                    ? instance.failing(ErrorCode.INTERNAL, "The node reported a failure and no cause.")
                                    : instance.failing(error.code(), Wording.shorten(error.message(), MAX_MESSAGE))));
        }
        return instance;
    }

    /** A stack holds no data until it is complete. */
    private static boolean showsFirstStart(Instance instance, Report report) {
        return !instance.wasEstablished()
                && (report.vitals().established()
                        || report.stage() == Stage.COMPLETED
                        || (instance.isRunning()
                                && STARTED.contains(report.stage())
                                && !instance.spec().volumes().contains(Volumes.STACK)));
    }

    /** A node that is removing a generation may know no more of it than its number, so what was known is kept. */
    private static Report remembered(Instance instance, Report report) {
        Failure error = report.error();
        boolean lacksVolume =
                error != null && error.code() == ErrorCode.VOLUME_MISSING && report.stage() == Stage.WAITING;
        String message = report.message();
        Report kept = report.withError(lacksVolume ? Failure.of(ErrorCode.VOLUME_MISSING, "", null) : null)
                .withMessage(message == null ? null : Wording.shorten(message, MAX_MESSAGE));
        Report last = instance.report();
        return last != null && instance.is(Phase.RETIRED)
                ? kept.withAddresses(last.addresses())
                        .withSha256(last.sha256())
                        .withVitals(last.vitals().withHealthy(false))
                : kept.withVitals(report.vitals()
                        .withEstablished(report.vitals().established() && report.stage() != Stage.FAILED));
    }
}
