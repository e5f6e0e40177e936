package dev.slipway.orchestrator.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Errand;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.Retirement;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Orders;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.ExitReason;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.LastExit;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.ProxyReport;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import dev.slipway.schemas.topic.AssignmentKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A node that follows docs/protocol.md, a stage at a time, when it is given a turn. */
public final class SimulatedNode {

    public static final long VOLUME_BYTES = 4096;

    public final String id;

    /** Volumes on its disk, as {@code workload/replica/volume}. */
    public final Set<String> volumes = new TreeSet<>();

    public final SimulatedProxy proxy;

    /** It takes no turns. Whether it is called LOST is a separate matter. */
    public boolean away;

    /** Like a worker of 0.1.0, it makes no check at the end of the settling time, and answers every assignment. */
    public boolean oldWorker;

    /** It answers each new generation with NO_CAPACITY. */
    public boolean full;

    /** The next this many starts fail, whatever they start. */
    public int failingStarts;

    /** Downloads of this digest make no headway. */
    public String slowDigest;

    /** Its processes do not die. */
    public boolean cannotStop;

    /** Heat does not delete its stacks. */
    public boolean cannotDeleteStacks;

    /** Its runs do not end. */
    public boolean runsHang;

    /** A port that some other program listens on. */
    public int foreignPort;

    private final World world;
    private final Map<AssignmentKey, Assignment> unread = new LinkedHashMap<>();
    private final Map<AssignmentKey, Orders> orders = new HashMap<>();
    private final Map<Long, Work> works = new TreeMap<>();
    private final Consumer<StageEvent> network;
    private final Set<String> unmounted = new TreeSet<>();
    private final Set<String> unreported = new TreeSet<>();
    private final String workerId;
    private long incarnation = 1;
    private long sequence;
    private int nextPort;

    SimulatedNode(String id, World world, Consumer<StageEvent> network) {
        this.id = id;
        this.world = world;
        this.workerId = id + "/" + world.cluster.nextWorker++;
        this.network = network;
        this.proxy = new SimulatedProxy(this, world);
        this.nextPort = 20_000 + 10_000 * world.cluster.worlds.indexOf(world);
    }

    /** One generation on this node. */
    public static final class Work {
        public final AssignmentKey key;
        public final long number;
        public Generation generation;
        public Stage stage = Stage.QUEUED;
        public Map<String, String> addresses = Map.of();
        public String sha256;
        public String revision;
        boolean established;
        int restarts;
        Failure failure;
        Retirement retirement;
        boolean unwanted;
        boolean hasProcess;
        boolean lacksVolume;
        boolean unhealthy;
        boolean unproven;
        LastExit lastExit;
        Boolean settled = false;
        Instant upSince;

        /** The volumes that it was allowed to make, and has written nothing to. */
        final List<String> emptyVolumes = new ArrayList<>();

        Work(AssignmentKey key, long number) {
            this.key = key;
            this.number = number;
        }

        public Workload definition() {
            return generation.getDefinition();
        }

        boolean isOneOff() {
            return generation != null && Observed.isOneOff(generation);
        }
    }

    /** The replicas that have a process. */
    public List<Work> processes() {
        return works.values().stream()
                .filter(work -> work.hasProcess && !work.isOneOff())
                .toList();
    }

    /** The runs and errands that are at work. */
    public List<Work> oneOffs() {
        return works.values().stream()
                .filter(work -> work.hasProcess && work.isOneOff())
                .toList();
    }

    /** Those that use the node in any way, if only its disk. */
    List<Work> present() {
        return works.values().stream()
                .filter(work ->
                        work.generation != null && work.stage != Stage.STOPPED && work.generation.getRunId() == null)
                .toList();
    }

    /** As on a compacted topic, a record that has not been read yet may be replaced by a later one. */
    void offer(AssignmentKey key, Assignment assignment) {
        unread.put(key, assignment);
    }

    /** Everything that it could do next. */
    List<Runnable> moves() {
        List<Runnable> moves = new ArrayList<>();
        if (!away) {
            unread.keySet().forEach(key -> moves.add(() -> read(key, unread.remove(key))));
            works.values().stream().filter(this::canAdvance).forEach(work -> moves.add(() -> advance(work)));
            proxy.move().ifPresent(moves::add);
            if (!unreported.isEmpty()) {
                moves.add(this::reportVolumes);
            }
        }
        return moves;
    }

    void restartWorker() {
        incarnation++;
        sequence = 0;
        orders.clear();
        restate();
    }

    public void restate() {
        proxy.report();
        works.values().stream()
                .filter(work -> !work.unwanted || work.retirement != null)
                .forEach(work -> report(work, StageEventKind.UPDATE));
    }

    public void crash(Work work) {
        if (work.stage == Stage.RUNNING) {
            work.restarts++;
            work.lastExit = new LastExit(7, null, ExitReason.EXITED, world.cluster.now);
            work.unhealthy = false;
            if (!awaitsVolume(work)) {
                reach(work, Stage.STARTING);
            }
        }
    }

    /** It runs on and fails its check, until it crashes. */
    public void sicken(Work work) {
        if (work.stage == Stage.RUNNING) {
            work.unhealthy = true;
            report(work, StageEventKind.STAGE);
        }
    }

    /** When it has a check to make. */
    Stream<Instant> settlingTimes() {
        return works.values().stream().filter(work -> !away && isSettling(work)).map(SimulatedNode::settlesAt);
    }

    private static boolean isSettling(Work work) {
        return work.stage == Stage.RUNNING
                && !work.unwanted
                && !work.unhealthy
                && Boolean.FALSE.equals(work.settled)
                && work.generation.getSettleMillis() > 0;
    }

    private static Instant settlesAt(Work work) {
        return work.upSince.plusMillis(work.generation.getSettleMillis());
    }

    private static boolean isAboutToDie(Work work) {
        return work.stage == Stage.RUNNING
                && work.restarts < 2
                && work.definition().getCommand().equals(Workloads.DIES);
    }

    private static boolean isToBeHealed(Work work) {
        return work.unhealthy && Objects.equals(work.generation.getBriefing().getHealAtRestarts(), work.restarts);
    }

    /** The volume vanishes. What runs on it runs on. */
    public void unmount(String volume) {
        volumes.remove(volume);
        unmounted.add(volume);
        unreported.add(volume);
    }

    public void remount() {
        volumes.addAll(unmounted);
        unreported.addAll(unmounted);
        unmounted.clear();
    }

    private void reportVolumes() {
        List<VolumeReport> reports = new ArrayList<>();
        for (String volume : unreported) {
            String[] parts = volume.split("/", -1);
            boolean missing = !volumes.contains(volume);
            reports.add(new VolumeReport(
                    world.name,
                    parts[0],
                    Integer.valueOf(parts[1]),
                    parts[2],
                    missing,
                    missing ? null : VOLUME_BYTES,
                    0L));
        }
        unreported.clear();
        world.heartbeat(id, reports);
    }

    private List<String> missing(Work work) {
        if (work.generation.getErrand() == Errand.UNPACK) {
            return List.of();
        }
        takeOverVolumes(work);
        return Stream.concat(
                        Volumes.of(work.definition()).stream()
                                .filter(name -> work.established
                                        || !work.generation.getNewVolumes().contains(name))
                                .map(name -> volume(work, name)),
                        work.definition().getJob().getMounts().stream()
                                .filter(mount -> work.generation.getIntent() == Intent.RUN)
                                .map(mount -> mount.getWorkload() + "/" + mount.getReplica() + "/" + mount.getVolume()))
                .filter(volume -> !volumes.contains(volume))
                .toList();
    }

    private void takeOverVolumes(Work work) {
        String from = work.generation.getVolumesFrom() + "/" + work.key.replica() + "/";
        for (Set<String> disk :
                work.generation.getVolumesFrom() == null ? List.<Set<String>>of() : List.of(volumes, unmounted)) {
            for (String volume :
                    disk.stream().filter(path -> path.startsWith(from)).toList()) {
                if (disk.add(volume(work, volume.substring(from.length())))) {
                    disk.remove(volume);
                }
            }
        }
    }

    private boolean awaitsVolume(Work work) {
        List<String> missing = missing(work);
        work.lacksVolume = !missing.isEmpty();
        if (work.lacksVolume) {
            unreported.addAll(missing);
            work.failure = new Failure(ErrorCode.VOLUME_MISSING, "simulated", null, null, null, null);
            reach(work, Stage.WAITING);
        }
        return work.lacksVolume;
    }

    /** It has what it needs, unless that is a volume. */
    private void goOn(Work work) {
        if (awaitsVolume(work)) {
            return;
        }
        if (work.established) {
            reach(work, Stage.STARTING);
        } else if (work.generation.getIntent() == Intent.RUN) {
            start(work);
        } else {
            reach(work, Stage.WAITING);
        }
    }

    private void read(AssignmentKey key, Assignment assignment) {
        if (key.workload().equals(AssignmentKey.ROUTES)) {
            proxy.follow(assignment == null ? null : assignment.getRouting());
            return;
        }
        works.values().stream().filter(work -> work.key.equals(key)).forEach(work -> {
            work.unwanted = true;
            work.retirement = null;
        });
        if (assignment == null) {
            orders.remove(key);
            return;
        }
        Orders before = orders.put(key, Orders.of(assignment));
        boolean question =
                oldWorker || world.cluster.nodesAnswerAll || before == null || before.equals(orders.get(key));
        for (Generation generation : assignment.getGenerations()) {
            Work work = works.computeIfAbsent(generation.getNumber(), number -> new Work(key, number));
            assertThat(work.stage)
                    .as("a generation that has been stopped is never wanted again")
                    .isNotIn(Stage.STOPPING, Stage.STOPPED);
            boolean known = work.generation != null;
            boolean pollsAnew = known
                    && !Objects.equals(
                            work.generation.getBriefing().getPoll(),
                            generation.getBriefing().getPoll());
            work.generation = generation;
            work.unwanted = false;
            if (known && (question || pollsAnew)) {
                report(work, StageEventKind.UPDATE);
            }
        }
        for (Retirement retirement : assignment.getRetirements()) {
            Work work = works.computeIfAbsent(retirement.getNumber(), number -> new Work(key, number));
            work.retirement = retirement;
            work.unwanted = true;
            if (question && (work.stage == Stage.STOPPED || work.stage == Stage.STOPPING)) {
                report(work, StageEventKind.UPDATE);
            }
        }
    }

    private boolean canAdvance(Work work) {
        if (work.unwanted) {
            boolean purgeFailed = work.generation == null && work.stage == Stage.FAILED;
            return ((work.stage != Stage.STOPPED && !purgeFailed) || work.retirement == null)
                    && !(cannotStop && work.stage == Stage.STOPPING);
        }
        return switch (work.stage) {
            case STARTING -> !(runsHang && work.generation.getRunId() != null);
            case RUNNING ->
                isAboutToDie(work)
                        || isToBeHealed(work)
                        || (isSettling(work) && !world.cluster.now.isBefore(settlesAt(work)));
            case COMPLETED, FAILED -> false;
            case WAITING -> work.lacksVolume ? missing(work).isEmpty() : work.generation.getIntent() == Intent.RUN;
            case DOWNLOADING ->
                slowDigest == null
                        || work.generation.getErrand() != null
                        || !slowDigest.equals(
                                work.definition().getArtifact().getSource().getSha256());
            default -> true;
        };
    }

    private void advance(Work work) {
        if (work.unwanted) {
            remove(work);
            return;
        }
        switch (work.stage) {
            case QUEUED -> {
                if (full) {
                    fail(work, ErrorCode.NO_CAPACITY);
                } else {
                    reach(work, Stage.DOWNLOADING);
                }
            }
            case DOWNLOADING -> {
                if (work.generation.getErrand() != null) {
                    copy(work);
                    return;
                }
                Source source = work.definition().getArtifact().getSource();
                if (source.getPinState() != PinState.CONFIRMED && !givesItsPin(source)) {
                    fail(work, ErrorCode.CHECKSUM_MISMATCH);
                    return;
                }
                work.sha256 = source.getSha256() != null
                        ? source.getSha256()
                        : Workloads.digest(Workloads.buildAt(source).orElse(world.latestBuild));
                // A linked node uploads only what it builds.
                work.unproven = world.hasLink(id) && source.getGit() == null;
                if (!work.unproven) {
                    world.fetched.add(work.sha256);
                }
                work.revision = work.definition().getArtifact().getSource().getGit() == null
                        ? null
                        : Workloads.commit(world.latestBuild);
                goOn(work);
            }
            case WAITING -> goOn(work);
            case RUNNING -> {
                if (isAboutToDie(work) || isToBeHealed(work)) {
                    crash(work);
                } else {
                    work.settled = true;
                    report(work, StageEventKind.UPDATE);
                }
            }
            default -> finishStarting(work);
        }
    }

    private void copy(Work errand) {
        assertThat(Stream.concat(processes().stream(), oneOffs().stream())
                        .filter(other -> other.key.equals(errand.key)
                                && !other.definition().getVolumes().isEmpty()))
                .as("data is copied only while nothing runs on it")
                .isEmpty();
        errand.sha256 = Workloads.digest(1000 + (int) errand.number);
        goOn(errand);
    }

    private boolean givesItsPin(Source source) {
        return source.getPinState() == PinState.STALE_REVISION
                ? Workloads.commit(world.latestBuild).equals(source.getRevision())
                : !Workloads.contradictsItsPin(source);
    }

    private void start(Work work) {
        work.generation.getNewVolumes().stream()
                .filter(name -> !volumes.contains(volume(work, name)))
                .forEach(work.emptyVolumes::add);
        Map<String, String> addresses = new HashMap<>();
        for (var port : work.definition().getPorts().entrySet()) {
            Integer published = port.getValue().getPublished();
            Integer preferred = work.generation.getPreferredPorts().get(port.getKey());
            if (published != null && isTaken(published)) {
                fail(work, ErrorCode.PORT_IN_USE);
                return;
            }
            int number = published != null
                    ? published
                    : preferred != null && preferred >= 20_000 && !isTaken(preferred) ? preferred : nextPort++;
            addresses.put(port.getKey(), world.host(id) + ":" + number);
        }
        work.definition().getExpose().forEach(port -> addresses.put(port, world.host(id) + ":" + nextPort++));
        for (Work other : Stream.concat(
                        processes().stream(), oneOffs().stream().filter(run -> work.generation.getRunId() == null))
                .toList()) {
            assertThat(other.key.equals(work.key)
                            && !Collections.disjoint(
                                    other.definition().getVolumes().keySet(),
                                    work.definition().getVolumes().keySet()))
                    .as("two versions never run on one volume at once")
                    .isFalse();
        }
        for (String name : Volumes.of(work.definition())) {
            if (volumes.add(volume(work, name)) && work.generation.getErrand() == null) {
                world.volumeMade(work, volume(work, name));
            }
            unreported.add(volume(work, name));
        }
        work.addresses = addresses;
        work.hasProcess = true;
        (work.isOneOff() ? world.oneOffStarts : world.starts).add(work);
        reach(work, Stage.STARTING);
    }

    private void finishStarting(Work work) {
        if (!work.established && (work.definition().getCommand().equals(Workloads.CRASH) || failingStarts > 0)) {
            failingStarts = Math.max(0, failingStarts - 1);
            fail(work, ErrorCode.EXITED);
        } else if (work.definition().getLifecycle() == Lifecycle.JOB) {
            work.hasProcess = false;
            work.emptyVolumes.clear();
            reach(work, Stage.COMPLETED);
        } else {
            work.established = true;
            work.upSince = world.cluster.now;
            work.settled = oldWorker ? null : work.settled;
            work.emptyVolumes.clear();
            reach(work, Stage.RUNNING);
        }
    }

    private void remove(Work work) {
        if (work.retirement == null) {
            works.remove(work.number);
        } else if (work.hasProcess && work.stage != Stage.STOPPING) {
            reach(work, Stage.STOPPING);
        } else if (cannotDeleteStacks && work.retirement.getPurge().contains(Volumes.STACK)) {
            fail(work, ErrorCode.INTERNAL);
        } else {
            work.hasProcess = false;
            work.retirement.getPurge().forEach(volume -> volumes.remove(volume(work, volume)));
            reach(work, Stage.STOPPED);
        }
    }

    private static String volume(Work work, String name) {
        return work.key.workload() + "/" + work.key.replica() + "/" + name;
    }

    private boolean isTaken(int port) {
        return port == foreignPort
                || world.cluster.slicesOf(id).stream()
                        .flatMap(slice -> slice.processes().stream())
                        .anyMatch(work ->
                                work.addresses.values().stream().anyMatch(address -> address.endsWith(":" + port)));
    }

    private void fail(Work work, ErrorCode code) {
        work.hasProcess = false;
        work.failure = new Failure(code, "simulated", null, null, null, null);
        reach(work, Stage.FAILED);
    }

    private void reach(Work work, Stage stage) {
        work.stage = stage;
        report(work, StageEventKind.STAGE);
    }

    void report(ProxyReport report) {
        network.accept(StageEvent.newBuilder()
                .setKind(StageEventKind.PROXY)
                .setEnvironment(world.name)
                .setWorkload(AssignmentKey.ROUTES)
                .setNode(id)
                .setWorkerId(workerId)
                .setIncarnation(incarnation)
                .setSequence(++sequence)
                .setProxy(report)
                .build());
    }

    /** It asks whenever it reports. */
    private String polled(Work work) {
        return work.established && work.generation.getBriefing().getPoll() != null
                ? Workloads.commit(world.latestBuild)
                : null;
    }

    private void report(Work work, StageEventKind kind) {
        if (kind == StageEventKind.UPDATE
                && work.generation != null
                && isAboutToDie(work)
                && world.cluster.now.isAfter(work.upSince.plusSeconds(1))) {
            crash(work);
        }
        Progress progress = work.stage == Stage.DOWNLOADING ? new Progress(sequence % 100, 100L, 1L, 1L) : null;
        network.accept(new StageEvent(
                kind,
                work.key.environment(),
                null,
                work.key.workload(),
                work.key.replica(),
                id,
                work.number,
                incarnation,
                ++sequence,
                Instant.EPOCH,
                work.stage,
                null,
                progress,
                work.sha256,
                work.addresses,
                work.stage == Stage.RUNNING && !work.unhealthy,
                work.established,
                work.restarts,
                work.stage == Stage.FAILED || (work.stage == Stage.WAITING && work.lacksVolume) ? work.failure : null,
                work.revision,
                workerId,
                work.lastExit,
                work.restarts >= 2 && work.definition().getCommand().equals(Workloads.DIES),
                work.stage == Stage.FAILED || work.stage == Stage.STOPPED ? List.copyOf(work.emptyVolumes) : List.of(),
                work.settled,
                work.unproven,
                polled(work),
                null,
                work.generation == null ? null : work.generation.getRunId(),
                null));
    }
}
