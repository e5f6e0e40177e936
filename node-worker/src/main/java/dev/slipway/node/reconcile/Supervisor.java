package dev.slipway.node.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.driver.Driver;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Halt;
import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Check;
import dev.slipway.node.health.Endpoint;
import dev.slipway.node.health.Finding;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Ports;
import dev.slipway.origin.AwakeClock;
import dev.slipway.schemas.journal.Phase;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Starts one prepared generation, sees it come up, and keeps it up. It runs on the generation's own thread. */
final class Supervisor {

    private static final Duration LONG_WAIT = Duration.ofMinutes(10);
    /** Another node may be known by a name, whose address can change. */
    private static final Duration NEIGHBOURS_LOOKED_UP = Duration.ofMinutes(1);

    private static final Duration FIRST_RETRY = Duration.ofSeconds(2);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);
    private static final Duration LONGEST_FIRST_PROBE_PAUSE = Duration.ofMillis(500);

    private final NodeServices node;
    private final GenerationState state;
    private final Preparer preparer;
    private final ExitHistory exits;
    private final Calls calls;
    private volatile @Nullable Execution execution;
    private @Nullable Sideline neighbours;

    Supervisor(NodeServices node, GenerationState state, Preparer preparer) {
        this.node = node;
        this.state = state;
        this.preparer = preparer;
        exits = new ExitHistory(node, state);
        calls = new Calls(node, this);
    }

    Calls calls() {
        return calls;
    }

    /** Any thread may ask this and the next two. */
    OptionalLong firstProcess() {
        Execution running = execution;
        try {
            return running == null ? OptionalLong.empty() : running.firstProcess();
        } catch (IOException gone) {
            return OptionalLong.empty();
        }
    }

    boolean isContainer() {
        return state.definition().getType() == WorkloadType.CONTAINER;
    }

    Program beside(List<String> command, boolean terminal) throws StepFailure, IOException {
        requireRunning();
        return driver().attached(currentLaunch(driver().type() != WorkloadType.CONTAINER), command, terminal);
    }

    /** @param port its name, or its number inside the instance or on the node */
    Endpoint endpointOf(String port) throws StepFailure {
        Execution running = requireRunning();
        Map<String, Integer> open = state.entry().getPorts();
        String name = open.keySet().stream()
                .filter(each -> PortNames.of(each, state.definition(), requireNonNull(open.get(each)))
                        .contains(port))
                .findFirst()
                .orElseThrow(() -> new StepFailure(
                        ErrorCode.START_FAILED,
                        "the instance has no TCP port " + port
                                + (open.isEmpty() ? "" : "; it has " + String.join(", ", open.keySet()))));
        return running.endpoint(name, Ports.endpoint(state.hosts(), requireNonNull(open.get(name))));
    }

    private Execution requireRunning() throws StepFailure {
        Execution running = execution;
        if (running == null) {
            throw new StepFailure(ErrorCode.EXITED, "the instance is not running at the moment");
        }
        return running;
    }

    /** Returns when the job has exited with 0. */
    void runJob() throws StepFailure, IOException, InterruptedException {
        for (Duration pause = FIRST_RETRY; ; pause = Durations.min(pause.multipliedBy(2), LONGEST_RETRY)) {
            try {
                attemptJob();
                return;
            } catch (StepFailure e) {
                if ((e.code() != ErrorCode.EXITED && e.code() != ErrorCode.TIMED_OUT)
                        || state.entry().getRestarts()
                                >= state.definition().getJob().getRetries()) {
                    throw e;
                }
                state.save(entry -> entry.setPhase(Phase.PREPARED)
                        .setRestarts(entry.getRestarts() + 1)
                        .setLastExit(null));
                state.enter(Stage.STARTING, e.getMessage() + "; trying again in " + Durations.describe(pause));
                stop();
                Thread.sleep(pause.toMillis());
            }
        }
    }

    private void attemptJob() throws StepFailure, IOException, InterruptedException {
        Execution job = adopt();
        if (job == null) {
            job = start();
            if (state.definition().getJob().getTimeoutMillis() != null) {
                state.saveIfPossible(entry -> entry.setUpSince(node.clock().instant()));
            }
        } else {
            state.status().resume(Stage.STARTING, "Running the job", false);
        }
        followNeighbours(job);
        Exit exit = awaitExit(job);
        exits.add(job, exit);
        state.change(entry -> entry.setRecentExits(0));
        if (!exit.succeeded()) {
            throw new StepFailure(
                    ErrorCode.EXITED, "expected the job to exit with code 0 and found that it " + exit.description());
        }
    }

    /** Ends by an interrupt, or by a fault before the service was first RUNNING. */
    void runService() throws StepFailure, IOException, InterruptedException {
        Artifact artifact = state.definition().getArtifact();
        Sideline poller = artifact != null && artifact.getSource().getKind() == SourceKind.GIT
                ? new Sideline(state, "poll the repository", new Poller(node, state))
                : null;
        try {
            keepUp();
        } finally {
            if (poller != null) {
                poller.end();
            }
        }
    }

    /** The instance may run on. */
    void endSidelines() throws InterruptedException {
        calls.endCommands();
        Sideline ending = neighbours;
        neighbours = null;
        if (ending != null) {
            ending.end();
        }
    }

    private void followNeighbours(Execution running) {
        Workload definition = state.definition();
        if (definition.getType() == WorkloadType.CONTAINER
                && !(definition.getDependsOn().isEmpty()
                        && definition.getLinks().isEmpty()
                        && definition.getExpose().isEmpty())) {
            neighbours = new Sideline(state, "follow its neighbours", briefing -> {
                running.takeUp(briefing);
                return NEIGHBOURS_LOOKED_UP;
            });
        }
    }

    private void keepUp() throws StepFailure, IOException, InterruptedException {
        NodeSettings.BackOff backOff = node.settings().restart();
        Duration pause = backOff.firstPause();
        while (true) {
            StepFailure cause;
            try {
                Execution service = bringUp();
                cause = new ServiceWatch(node, state, preparer, checkOf(service)).watch(service);
            } catch (StepFailure | IOException | RuntimeException e) {
                if (!state.entry().getEstablished()
                        && execution != null
                        && execution.halt().filter(Halt::mendedByARestart).isPresent()) {
                    // It has never come up, so this counts as no restart.
                    state.enter(Stage.STARTING, Failures.of(state.id(), e).getMessage());
                    state.saveIfPossible(entry -> entry.setPhase(Phase.PREPARED));
                    stop();
                    continue;
                } else if (!state.entry().getEstablished()) {
                    throw e;
                }
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                cause = Failures.of(state.id(), e);
            }
            if (cause.code() == ErrorCode.EXITED && !ExitHistory.isCrashLooping(state.entry())) {
                pause = backOff.firstPause();
            }
            state.sendLastOutputOnce();
            state.saveIfPossible(entry -> entry.setPhase(Phase.PREPARED).setRestarts(entry.getRestarts() + 1));
            state.enter(Stage.STARTING, cause.getMessage() + "; restarting in " + Durations.describe(pause));
            stop();
            Thread.sleep(pause.toMillis());
            pause = Durations.min(pause.multipliedBy(2), backOff.longestPause());
        }
    }

    /** Returns once nothing of the generation runs, however often that has to be tried. */
    void stop() throws InterruptedException {
        endSidelines();
        Failures.persist(state::note, "stop " + state.id(), () -> {
            Execution running = find();
            if (running != null) {
                running.stop(Duration.ofMillis(state.definition().getStopTimeoutMillis()));
            }
            execution = null;
        });
    }

    /** Stops it so that the next worker starts it afresh. An exit that came first is left for that worker to judge. */
    void suspend() throws IOException, InterruptedException {
        Execution running = find();
        Phase phase = state.entry().getPhase();
        if (running != null && (phase == Phase.LAUNCHED || phase == Phase.READY)) {
            // A service may have got the signal that is stopping the worker, as when the machine shuts down.
            if (state.definition().getLifecycle() == Lifecycle.JOB
                    && running.awaitExit(Duration.ZERO).isPresent()) {
                return;
            }
            if (state.isOfARun()) {
                // It may have done part of its work, and is promised to start only once.
                Failure failure = Failures.describe(
                        node.settings().id(),
                        state.id(),
                        new StepFailure(ErrorCode.EXITED, "it was stopped with its node's worker"));
                state.saveIfPossible(entry -> entry.setPhase(Phase.FAILED).setFailure(failure));
            } else if (!state.isAnErrand()) {
                state.saveIfPossible(entry -> entry.setPhase(Phase.PREPARED));
                state.enter(Stage.STARTING, "Stopped with the worker, and starts again with it");
            }
        }
        stop();
    }

    boolean isRunning() throws IOException, InterruptedException {
        Execution running = find();
        return running != null && running.awaitExit(Duration.ZERO).isEmpty();
    }

    private @Nullable Execution find() throws IOException, InterruptedException {
        Driver driver = node.drivers().any(state.definition().getType()).orElse(null);
        if (execution == null && driver != null) {
            if (state.wasLaunched() && preparer.isLost()) {
                driver.recover(state.workspace());
            }
            execution = driver.adopt(state.workspace()).orElse(null);
        }
        return execution;
    }

    /** What the last worker left running on purpose. What it was about to stop is stopped. */
    private @Nullable Execution adopt() throws IOException, InterruptedException {
        if (state.entry().getPhase() == Phase.PREPARED) {
            stop();
            return null;
        }
        Execution adopted = find();
        if (adopted != null) {
            state.saveAdoption();
            state.note("Adopted after the worker restarted");
        }
        return adopted;
    }

    private Execution bringUp() throws StepFailure, IOException, InterruptedException {
        if (state.entry().getPhase() != Phase.PREPARED && !node.ports().canListen(state.hosts())) {
            state.note("Starts again, since this machine no longer has the address "
                    + state.hosts().getListen());
            state.saveIfPossible(entry -> entry.setPhase(Phase.PREPARED));
        }
        Execution service = adopt();
        if (service != null && state.entry().getPhase() == Phase.READY) {
            followNeighbours(service);
            return service;
        }
        if (service == null) {
            service = start();
        } else {
            state.status().resume(Stage.STARTING, "Starting", false);
        }
        followNeighbours(service);
        service.awaitSetUp(state);
        awaitReady(service);
        service.cameUp();
        state.saveIfPossible(entry -> entry.setPhase(Phase.READY)
                .setEstablished(true)
                .setUpSince(node.clock().instant()));
        state.running("Running", true);
        return service;
    }

    private Execution start() throws StepFailure, IOException, InterruptedException {
        if (!state.entry().getEstablished()) {
            node.catchUp().await();
        } else {
            if (state.status().stage() == Stage.UNKNOWN) {
                state.enter(Stage.STARTING, "Starting again with the worker");
            }
            node.catchUp().awaitUntilDeadline();
            if (node.catchUp().isComplete()) {
                state.awaitGuestsUpstreams(node.settings().catchUpPatience());
            }
        }
        var volumeCheck = new VolumeCheck(node, state);
        volumeCheck.await();
        preparer.prepareAgainIfLost();
        GenerationId id = state.id();
        Generation generation = state.wanted();
        node.proxy().awaitRoutes(id.environment(), generation);
        Workload definition = generation.getDefinition();
        Driver driver = node.drivers().available(definition.getType());
        Map<String, String> secrets = node.secrets().held(id.environment(), generation);
        new SecretFiles(state.workspace()).remove();
        state.outputLog().hide(secrets.values());
        Map<String, Path> volumes = volumeCheck.open();
        Map<String, Port> wantedPorts = driver.ports(state.workspace(), definition);
        Map<String, Integer> former = state.entry().getPorts();
        Map<String, Integer> ports = node.ports()
                .claim(
                        id,
                        wantedPorts,
                        former.isEmpty() ? generation.getPreferredPorts() : former,
                        node.proxy().timeToClosePorts(id.environment()));
        state.saveLaunch(ports);
        Execution started = driver.start(launch(wantedPorts, volumes, secrets), state);
        execution = started;
        return started;
    }

    private Launch launch(Map<String, Port> ports, Map<String, Path> volumes, Map<String, String> secrets) {
        Map<String, String> paths = new TreeMap<>(state.definition().getVolumes());
        state.definition().getJob().getMounts().forEach(mount -> paths.put(Volumes.nameOf(mount), mount.getPath()));
        return new Launch(
                node.settings().id(),
                state.workspace(),
                Workload.newBuilder(state.definition())
                        .setPorts(ports)
                        .setVolumes(paths)
                        .build(),
                state.hosts().getListen(),
                state.entry().getPorts(),
                volumes,
                secrets,
                node.proxy().localise(state.wanted().getUpstreams()),
                state.wanted().getBriefing());
    }

    /** Probes follow each other closely at first, so that a quick start is seen quickly, and then ever more slowly. */
    private void awaitReady(Execution service) throws StepFailure, IOException, InterruptedException {
        long began = System.nanoTime();
        long beganAwake = AwakeClock.nanoTime();
        Duration minUptime = Duration.ofMillis(state.definition().getHealth().getMinUptimeMillis());
        Check check = checkOf(service);
        if (check == null) {
            expectAlive(service, minUptime);
            return;
        }
        state.enter(Stage.HEALTH_CHECKING, "Waiting for " + check.expectation());
        Duration startTimeout = checks().startTimeout();
        while (true) {
            // Asked first, so that only a check which began after the timeout can be the last.
            boolean late = AwakeClock.since(beganAwake).compareTo(startTimeout) >= 0;
            long asked = System.nanoTime();
            Finding fault = check.fault().orElse(null);
            Duration elapsed = since(began);
            if (fault == null && elapsed.compareTo(minUptime) >= 0) {
                expectAlive(service, Duration.ZERO);
                return;
            }
            expectAlive(
                    service,
                    fault == null
                            ? minUptime.minus(elapsed)
                            : Durations.min(
                                    elapsed.dividedBy(20).plusMillis(5).plus(since(asked)), LONGEST_FIRST_PROBE_PAUSE));
            if (fault != null && late) {
                state.outputLog().quote(ServiceWatch.CHECK_GOT, fault.said());
                throw new StepFailure(
                        ErrorCode.UNHEALTHY,
                        "expected %s within %s and found %s"
                                .formatted(check.expectation(), Durations.describe(startTimeout), fault.summary()));
            }
        }
    }

    private @Nullable Check checkOf(Execution service) throws StepFailure, IOException {
        return checks().of(service, this::currentLaunch);
    }

    private Launch currentLaunch(boolean withSecrets) throws StepFailure, IOException {
        Map<String, String> secrets =
                withSecrets ? node.secrets().held(state.id().environment(), state.wanted()) : Map.of();
        state.outputLog().hide(secrets.values());
        return launch(
                driver().ports(state.workspace(), state.definition()), new VolumeCheck(node, state).open(), secrets);
    }

    private Driver driver() {
        return node.drivers().any(state.definition().getType()).orElseThrow();
    }

    private Checks checks() {
        return new Checks(node, state, driver());
    }

    private void expectAlive(Execution service, Duration time) throws StepFailure, InterruptedException {
        Optional<Exit> exit = service.awaitExit(time);
        if (exit.isPresent()) {
            throw exits.addCrash(service, exit.get());
        }
        Optional<Halt> halt = service.halt();
        if (halt.isPresent()) {
            throw halt.get().failure();
        }
    }

    private Exit awaitExit(Execution running) throws StepFailure, InterruptedException {
        Long timeoutMillis = state.definition().getJob().getTimeoutMillis();
        if (timeoutMillis != null) {
            Duration timeout = Duration.ofMillis(timeoutMillis);
            Instant now = node.clock().instant();
            Duration spent = Duration.between(requireNonNullElse(state.entry().getUpSince(), now), now)
                    .abs();
            return running.awaitExit(timeout.minus(Durations.min(spent, timeout)))
                    .orElseThrow(() -> new StepFailure(
                            ErrorCode.TIMED_OUT,
                            "expected the job to end within " + Durations.describe(timeout)
                                    + " and found it still running"));
        }
        Optional<Exit> exit = Optional.empty();
        while (exit.isEmpty()) {
            exit = running.awaitExit(LONG_WAIT);
        }
        return exit.get();
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
