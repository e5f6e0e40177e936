package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Wording;
import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import dev.slipway.schemas.store.Phase;
import dev.slipway.schemas.store.StoredInstance;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes note of what a node says. It touches one instance, whatever the size of the environment. */
public final class Reports {

    private static final int MAX_MESSAGE = 2000;
    private static final Pattern ADDRESS = Pattern.compile(".{1,255}:\\d{1,5}");
    private static final Pattern DIGEST = Pattern.compile("[0-9a-f]{64}");

    private static final Pattern REVISION = Pattern.compile("[0-9a-f-]{32,64}");
    private static final Set<Stage> ENDS = EnumSet.of(Stage.STOPPED, Stage.COMPLETED, Stage.FAILED);

    private static final Set<Stage> STARTED = EnumSet.of(Stage.STARTING, Stage.HEALTH_CHECKING, Stage.RUNNING);

    private Reports() {}

    /**
     * An event that counted.
     *
     * @param newsFor the deployment in whose events it belongs, unless it only brought fresh figures
     * @param changedAnything false if the node only said again what was known, as it does for every assignment
     */
    public record Noted(@Nullable String newsFor, boolean changedAnything) {}

    /** Returns nothing for a duplicate, a straggler, and an event from a node that was not asked. */
    public static Optional<Noted> note(Ledger ledger, StageEvent event, Instant now) {
        check(event);
        return ledger.edit(Tables.INSTANCES.key(event.getEnvironment(), event.getGeneration()))
                .filter(stored -> counts(new Instance(stored), event))
                .map(stored -> apply(ledger, stored, event, now));
    }

    /** Takes note of what a node has found of a volume, and returns whether that is news. */
    public static boolean note(Ledger ledger, String node, VolumeReport report) {
        return Homes.noteReport(ledger, node, report);
    }

    private static void check(StageEvent event) {
        String sha256 = event.getSha256();
        String revision = event.getRevision();
        if (event.getGeneration() < 0
                || (sha256 != null && !DIGEST.matcher(sha256).matches())
                || (revision != null && !REVISION.matcher(revision).matches())
                || !event.getAddresses().values().stream().allMatch(ADDRESS.asMatchPredicate())) {
            throw new IllegalArgumentException(
                    "expected a generation, a SHA-256 and a revision in hex, and addresses as host:port");
        }
    }

    private static boolean counts(Instance instance, StageEvent event) {
        boolean newer = instance.report()
                .filter(last -> last.getWorkerId().equals(event.getWorkerId()))
                .map(last -> event.getIncarnation() > last.getIncarnation()
                        || (event.getIncarnation() == last.getIncarnation()
                                && event.getSequence() > last.getSequence()))
                .orElse(true);
        return newer
                && (instance.isAssigned() || instance.is(Phase.RETIRED))
                && event.getNode().equals(instance.node())
                && event.getWorkload().equals(instance.workload())
                && event.getReplica() == instance.replica();
    }

    private static Noted apply(Ledger ledger, StoredInstance stored, StageEvent event, Instant now) {
        var instance = new Instance(stored);
        StageEvent last = stored.getReport();
        boolean news = event.getKind() == StageEventKind.STAGE || last == null || last.getStage() != event.getStage();
        StageEvent report = remembered(instance, event);
        boolean repeats = last != null
                && stored.getUnanswered() == 0
                && !ENDS.contains(event.getStage())
                && substance(last).equals(substance(report));
        if (showsFirstStart(instance, event) && Homes.noteStart(ledger, event.getEnvironment(), instance)) {
            // Its assignment still allows the node to make the volumes.
            stored.setUnsent(true);
        }
        stored.setReport(report);
        stored.setContactAt(now);
        // A node that says again and again that it is still stopping something is getting nowhere.
        // One that is deleting a stack says so itself if that stalls.
        if (!instance.is(Phase.RETIRED)
                || last == null
                || last.getStage() != event.getStage()
                || (stored.getPurge() && stored.getVolumes().contains(Volumes.STACK))) {
            stored.setUnanswered(0);
        }
        if (instance.is(Phase.RETIRED) && !(stored.getPurge() && event.getStage() == Stage.FAILED)) {
            if (event.getStage() == Stage.STOPPED) {
                end(stored);
            }
        } else if (event.getStage() == Stage.COMPLETED && instance.isRunning()) {
            stored.setCompleted(true);
            ledger.delete(Tables.GENERATIONS.key(event.getEnvironment(), event.getGeneration()));
            end(stored);
        } else if (event.getStage() == Stage.FAILED) {
            Failure error = event.getError();
            stored.setFailure(
                    error == null
                            ? instance.failure(ErrorCode.INTERNAL, "The node reported a failure and no cause.")
                            : instance.failure(error.getCode(), Wording.shorten(error.getMessage(), MAX_MESSAGE)));
        }
        return new Noted(news && stored.getRole() != null ? stored.getDeploymentId() : null, news || !repeats);
    }

    /** Whether its volumes may hold data from now on. A stack holds none until it is complete. */
    private static boolean showsFirstStart(Instance instance, StageEvent event) {
        List<String> volumes = instance.stored.getVolumes();
        if (volumes.isEmpty() || instance.wasEstablished()) {
            return false;
        }
        return event.getEstablished()
                || event.getStage() == Stage.COMPLETED
                || (instance.isRunning() && STARTED.contains(event.getStage()) && !volumes.contains(Volumes.STACK));
    }

    /** All that a pass reads of a report. */
    private static List<@Nullable Object> substance(StageEvent report) {
        return Arrays.asList(
                report.getStage(),
                report.getMessage(),
                report.getError(),
                report.getProgress(),
                report.getSha256(),
                report.getAddresses(),
                report.getHealthy(),
                report.getEstablished(),
                report.getRestarts());
    }

    /** A node that is removing a generation may know no more of it than its number, so what was known is kept. */
    private static StageEvent remembered(Instance instance, StageEvent event) {
        StageEvent report = StageEvent.newBuilder(event).setError(null).build();
        Failure error = event.getError();
        if (error != null && error.getCode() == ErrorCode.VOLUME_MISSING && event.getStage() == Stage.WAITING) {
            report.setError(Failure.newBuilder().setCode(error.getCode()).build());
        }
        String message = event.getMessage();
        report.setMessage(message == null ? null : Wording.shorten(message, MAX_MESSAGE));
        report.setEstablished(event.getEstablished() && event.getStage() != Stage.FAILED);
        instance.report().filter(last -> instance.is(Phase.RETIRED)).ifPresent(last -> {
            report.setEstablished(last.getEstablished());
            report.setAddresses(last.getAddresses());
            report.setSha256(last.getSha256());
            report.setRestarts(last.getRestarts());
        });
        return report;
    }

    private static void end(StoredInstance stored) {
        stored.setPhase(Phase.ENDED);
        stored.setUnsent(true);
    }
}
