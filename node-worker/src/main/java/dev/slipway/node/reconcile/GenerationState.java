package dev.slipway.node.reconcile;

import dev.slipway.node.driver.Steps;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Ports;
import dev.slipway.node.output.OutputLog;
import dev.slipway.node.report.Status;
import dev.slipway.node.transfer.Hold;
import dev.slipway.node.transfer.Lineage;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.journal.Hosts;
import dev.slipway.schemas.journal.Phase;
import dev.slipway.schemas.node.Briefing;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is known of one generation, kept in step in the journal, in its stage events and in its log. Only the
 * generation's own thread changes the entry; the poll thread passes on what is wanted.
 */
final class GenerationState implements Steps {

    private static final Logger log = LoggerFactory.getLogger(GenerationState.class);

    private final NodeServices node;
    private final Workspace workspace;
    private final Status status;
    private final OutputLog outputLog;

    private volatile GenerationEntry entry;
    private volatile Hosts hosts;
    private volatile boolean saving;

    // Changed under this object's lock, and read without it, since the status reads it under its own.
    private volatile Generation wanted;

    /** As it came, with the secrets that it brought. */
    private volatile Generation latest;

    // Guarded by this.
    private Hold hold = () -> {};

    GenerationState(NodeServices node, GenerationEntry entry, Path workspaces) {
        GenerationId id = GenerationId.of(entry);
        this.node = node;
        this.entry = entry;
        wanted = entry.getGeneration();
        latest = wanted;
        workspace = new Workspace(id, workspaces.resolve(id.toString()));
        status = node.reporter().statusOf(id, wanted.getDeploymentId(), wanted.getTraceParent());
        List<String> secrets =
                entry.getPhase() == Phase.ACCEPTED ? List.of() : node.secrets().readPresent(id.environment(), wanted);
        outputLog = node.outputShipper()
                .open(id, logOwner(wanted.getDeploymentId()), workspace.output(), entry.getMask(), secrets);
        boolean started = entry.getPhase() == Phase.LAUNCHED || entry.getPhase() == Phase.READY;
        hosts = started && !entry.getPorts().isEmpty()
                ? node.ports().hostsOfAdopted(entry.getHosts(), entry.getPorts().values())
                : node.ports().hosts();
        status.amend(event -> event.setEstablished(entry.getEstablished()).setRunId(wanted.getRunId()));
        amendStatus();
    }

    GenerationId id() {
        return workspace.id();
    }

    Workspace workspace() {
        return workspace;
    }

    Status status() {
        return status;
    }

    OutputLog outputLog() {
        return outputLog;
    }

    GenerationEntry entry() {
        return entry;
    }

    /** Where its ports are open, or will be. */
    Hosts hosts() {
        return hosts;
    }

    /** Comes before each start. */
    void saveLaunch(Map<String, Integer> ports) throws IOException {
        hosts = node.ports().hosts();
        save(next ->
                next.setPhase(Phase.LAUNCHED).setPorts(ports).setHosts(hosts).setUpSince(null));
    }

    /** Writes down what 0.1.0 did not, before the settings or a secret can change. */
    void saveAdoption() {
        if (entry.getHosts() == null) {
            saveIfPossible(next -> next.setHosts(hosts));
        }
    }

    /** Whether a start has been tried, whatever came of it. */
    boolean wasLaunched() {
        GenerationEntry known = entry;
        return known.getHosts() != null || known.getEstablished() || known.getPhase() == Phase.LAUNCHED;
    }

    /** Whether it may have written to its volumes. */
    boolean hasStarted() {
        GenerationEntry known = entry;
        return known.getEstablished() || (known.getPhase() != Phase.ACCEPTED && known.getPhase() != Phase.PREPARED);
    }

    Generation wanted() {
        return wanted;
    }

    Generation latest() {
        return latest;
    }

    Workload definition() {
        return wanted().getDefinition();
    }

    /** For a generation with the same number. */
    boolean is(Generation generation) {
        return Objects.equals(wanted().getAssignedAt(), generation.getAssignedAt());
    }

    /** A generation never goes back from RUN, whatever a record says. */
    synchronized void want(Generation generation) {
        if (wanted.getIntent() != Intent.RUN || generation.getIntent() == Intent.RUN) {
            if (wanted.getIntent() == Intent.RUN && wanted.getSettleMillis() != generation.getSettleMillis()) {
                // A worker of 0.1.0 has started it, and left no such time in the journal. So no check is due then.
                status.amend(event -> event.setSettled(null));
            }
            // Each record brings the latest values, and an instance keeps those that it first got.
            latest = generation;
            String sealed = wanted.getSealedSecrets();
            wanted = sealed == null
                    ? generation
                    : Generation.newBuilder(generation).setSealedSecrets(sealed).build();
            belongTo(generation.getDeploymentId());
            notifyAll();
        }
    }

    /** For a node without a link, which has had to ask for them. */
    synchronized void keepSecrets(String sealed) {
        wanted = Generation.newBuilder(wanted).setSealedSecrets(sealed).build();
    }

    /** Any thread may call it, once the node's own address has changed. */
    void readdress() {
        hosts = node.ports().hostsOfAdopted(hosts, entry.getPorts().values());
        amendStatus();
    }

    /** A guest that 0.1.0 started has none. The orchestrator adds them as it starts, and a boot without them closes their ports. */
    synchronized void awaitGuestsUpstreams(Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (definition().getType() == WorkloadType.VM
                && !wanted.getUpstreams().keySet().containsAll(definition().getDependsOn())
                && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    synchronized void awaitOtherBriefingThan(Briefing known, Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (wanted.getBriefing().equals(known) && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    synchronized void awaitIntentToRun() throws InterruptedException {
        while (wanted.getIntent() != Intent.RUN) {
            wait();
        }
    }

    void belongTo(@Nullable String deploymentId) {
        status.amend(event -> event.setDeploymentId(deploymentId));
        outputLog.belongTo(logOwner(deploymentId));
    }

    private @Nullable String logOwner(@Nullable String deploymentId) {
        return isOfARun() ? wanted.getRunId() : deploymentId;
    }

    boolean isOfARun() {
        return wanted.getRunId() != null;
    }

    boolean isAnErrand() {
        return wanted.getErrand() != null;
    }

    /** Changes the entry in memory alone. The next event and the next save carry the change. */
    void change(Consumer<GenerationEntry.Builder> change) {
        GenerationEntry.Builder next =
                GenerationEntry.newBuilder(entry).setGeneration(wanted()).setMask(outputLog.storedMask());
        change.accept(next);
        entry = next.build();
        amendStatus();
    }

    /** Returns once the change is on the disk. */
    void save(Consumer<GenerationEntry.Builder> change) throws IOException {
        change(change);
        node.journal().save(entry);
    }

    /** For what has happened whether or not it can be written down. A full disk must not stop a clean-up. */
    void saveIfPossible(Consumer<GenerationEntry.Builder> change) {
        try {
            save(change);
        } catch (IOException e) {
            log.error("Could not write the journal of {}", id(), e);
        }
    }

    /** An archive of volumes is like nothing that its workload has had. */
    Lineage lineage() {
        Artifact artifact = definition().getArtifact();
        return artifact == null || isAnErrand()
                ? Lineage.none(id())
                : Lineage.of(id(), artifact.getSource().getFileName());
    }

    void saves(@Nullable Saving delta) {
        saving = delta != null;
        status.amend(event -> event.setDelta(delta));
    }

    boolean isSaving() {
        return saving;
    }

    /** Spares the artifact from eviction until {@link #release}. */
    synchronized void hold(String sha256) {
        Hold former = hold;
        hold = node.transfers().hold(sha256, lineage());
        former.close();
    }

    /** Gives back what it has of the node's, once nothing of it runs or will run. */
    synchronized void release() {
        hold.close();
        node.ports().release(id());
        node.capacity().release(id());
    }

    void enter(Stage stage, String message) {
        enter(stage, message, null);
    }

    @Override
    public void enter(Stage stage, String message, @Nullable Progress progress) {
        note(message);
        status.enter(stage, message, progress, false);
    }

    /**
     * Comes before the word of an exit or a failed check, which may fail a deployment. Has the last lines sent ahead of
     * that word, the first time only, and waits for nothing. The caller saves the entry.
     */
    void sendLastOutputOnce() {
        if (wanted.getDeploymentId() != null && !entry.getLastOutputSent()) {
            status.precedeNextStageWith(outputLog.lastOutput());
            change(next -> next.setLastOutputSent(true));
        }
    }

    void running(String message, boolean healthy) {
        note(message);
        status.enter(Stage.RUNNING, message, null, healthy);
    }

    @Override
    public void progress(Progress progress) {
        status.progress(progress);
    }

    @Override
    public void note(String message) {
        log.debug("{}: {}", id(), message);
        outputLog.note(message);
    }

    private void amendStatus() {
        GenerationEntry known = entry;
        status.amend(event -> event.setSha256(known.getSha256())
                .setRevision(known.getRevision())
                .setAddresses(Ports.addresses(hosts, known.getPorts())));
        // The first event that shows these can fail a deployment, so it must be the one whose message says why.
        status.amendWithNextStage(event -> event.setRestarts(known.getRestarts())
                .setLastExit(known.getLastExit())
                .setCrashLooping(ExitHistory.isCrashLooping(known)));
    }
}
