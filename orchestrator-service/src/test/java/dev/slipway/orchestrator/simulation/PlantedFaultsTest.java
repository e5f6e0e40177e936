package dev.slipway.orchestrator.simulation;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.state.Write;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Briefing;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.plan.Overlap;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.Lock;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.status.RunState;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.store.Phase;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredInstance;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.RunView;
import dev.slipway.schemas.view.VersionView;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.wire.AvroBytes;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No invariant is one that cannot fail: for each, a fault is planted in what the core reads, stores or says, and it must find that. */
class PlantedFaultsTest {

    private static final int MOST_HISTORIES = 200;

    /** For faults that only one history in hundreds would show. */
    private static final Map<String, Consumer<World>> STORIES = Map.ofEntries(
            entry("APollBringsEachCommitOnce", world -> {
                world.deploy(Workloads.service("web", 1).setNode("a").setArtifact(Workloads.polled()));
                world.latestBuild++;
                world.nodes.get("a").failingStarts = 2;
                world.nodes.get("a").restate();
                world.runFor(Duration.ofMinutes(5));
            }),
            entry("AFailureLeavesThePreviousVersionWanted", world -> {
                world.deploy(pinned(1));
                world.nodes.get("a").failingStarts = 2;
                world.deploy(pinned(2));
            }),
            entry("ABuildThatDiesReplacesNothing", world -> {
                world.deploy(pinned(1));
                world.deploy(pinned(2)
                        .setCommand(Workloads.DIES)
                        .setUpdate(new Update(null, 0L, 3000L, 30_000L, null, List.of(), 0, 0)));
            }),
            entry("ANodeThatWasAwayKeepsWhatWorks", world -> {
                world.deploy(pinned(1).setEveryNode(true));
                world.declare("a", NodeState.LOST, false);
                world.deploy(pinned(2).setEveryNode(true).setCommand(Workloads.CRASH));
                world.declare("a", NodeState.ONLINE, false);
                world.runFor(Duration.ofMinutes(1));
                world.checkAtRest();
            }),
            entry("ARollbackSticks", world -> {
                world.deploy(pinned(1));
                world.deploy(pinned(2));
                world.carryOut(World.request(RequestKind.ROLLBACK).setVersion(1L));
                world.carryOut(World.request(RequestKind.ANNOUNCE)
                        .setAnnouncement(new Announcement("app", Workloads.build(2), null, null, null)));
            }),
            entry("NoRequestIsCutOff", world -> {
                world.deploy(Workloads.behind(80, Workloads.service("web", 1)).setNode("a"));
                world.nodes.get("a").proxy.busy = true;
                world.deploy(Workloads.behind(80, Workloads.service("web", 2)).setNode("a"));
            }),
            entry("ARunStartsOnceAndEnds", world -> {
                world.join("new", Map.of(), new Whereabouts("new", "new", null, false));
                world.deploy(Workloads.service("web", 1));
                world.run("web", "crash");
                world.runFor(Duration.ofMinutes(1));
            }),
            entry("AScaleLastsUntilThePlanChanges", world -> {
                world.deploy(Workloads.service("web", 1));
                world.scale("web", 2);
                world.checkAtRest();
            }),
            entry("AScheduleMissesNothingUnrecorded", world -> {
                world.deploy(Workloads.scheduled("0 * * * *", Overlap.SKIP, Workloads.job("backup", 1)));
                world.runFor(Duration.ofHours(2));
            }),
            entry("ServingNeverFallsBelowTheFloor", world -> {
                world.deploy(Workloads.database("db", 1).setReplicas(3));
                world.deploy(Workloads.database("db", 2).setReplicas(3));
            }),
            entry("HealingSparesSomeReplicas", world -> {
                world.join("new", Map.of(), new Whereabouts("new", "new", null, false));
                world.deploy(Workloads.service("web", 1).setNode("new").setReplicas(2));
            }));

    private static final Map<String, Consumer<Cluster>> FAULTS = Map.ofEntries(
            entry(
                    "ARunStartsOnceAndEnds",
                    saying(RunView.class, view -> view.getStatus().setState(RunState.SUCCEEDED))),
            entry(
                    "AScaleLastsUntilThePlanChanges",
                    saying(EnvironmentView.class, view -> view.getStatus().setScales(List.of()))),
            entry(
                    "AScheduleMissesNothingUnrecorded",
                    saying(RunView.class, view -> view.getStatus().setScheduledFor(null))),
            entry(
                    "HealingSparesSomeReplicas",
                    saying(
                            Assignment.class,
                            assignment -> assignment
                                    .getGenerations()
                                    .forEach(generation -> generation.setBriefing(Briefing.newBuilder()
                                            .setHealAtRestarts(generation.getIntent() == Intent.RUN ? 0 : null)
                                            .build())))),
            entry(
                    "StatusFollowsLastOutcome",
                    saying(EnvironmentView.class, view -> view.getStatus().setStatus(EnvironmentState.DEPLOYED))),
            entry(
                    "AnEndStateNeverChanges",
                    saying(DeploymentView.class, view -> view.getStatus().setRevision(1))),
            entry("VersionsOnlyGrow", saying(VersionView.class, version -> version.setDeploymentId("another"))),
            entry(
                    "OneDeploymentAtATimeInOrder",
                    saying(DeploymentView.class, view -> view.getStatus().setQueuePosition(2))),
            entry(
                    "AnEndComesAfterItsEffects",
                    cluster -> cluster.misdeciding = decided -> new Decided(
                            decided.writes(),
                            decided.outputs().stream()
                                    .sorted(Comparator.comparing(
                                            output -> !output.key().startsWith("deployment/")))
                                    .toList())),
            entry(
                    "DirtyFollowsOpenSessions",
                    saying(EnvironmentView.class, view -> view.getStatus().setDirty(false))),
            entry(
                    "EveryAcceptedDeploymentEnds",
                    reading(
                            Request.class,
                            request -> request.setDryRun(
                                    request.getDryRun() || request.getKind() == RequestKind.RESTART))),
            entry(
                    "AFailureLeavesThePreviousVersionWanted",
                    saying(DeploymentView.class, view -> view.getStatus().setRollback(RollbackOutcome.RESTORED))),
            entry(
                    "NothingIsWantedAfterADeletion",
                    cluster -> cluster.misdeciding = decided -> new Decided(
                            decided.writes(),
                            decided.outputs().stream()
                                    .filter(output -> output.topic() != Topics.ASSIGNMENTS || output.value() != null)
                                    .toList())),
            entry(
                    "NothingGoesOnAfterTheEnd",
                    reading(
                            StageEvent.class,
                            event -> event.setStage(
                                    event.getStage() == Stage.STOPPING ? Stage.STOPPED : event.getStage()))),
            entry(
                    "SuccessMeansThatItRuns",
                    reading(
                            StageEvent.class,
                            event -> event.setEstablished(
                                    event.getEstablished() || event.getStage() == Stage.STARTING))),
            entry(
                    "NoJobRunsInARollback",
                    saying(
                            Assignment.class,
                            assignment -> assignment
                                    .getGenerations()
                                    .forEach(generation -> generation.setDeploymentId(null)))),
            entry(
                    "AConfirmedPinIsTrue",
                    saying(
                            Assignment.class,
                            assignment -> assignment
                                    .getGenerations()
                                    .forEach(generation -> generation
                                            .getDefinition()
                                            .getArtifact()
                                            .getSource()
                                            .setPinState(PinState.CONFIRMED)))),
            entry(
                    "OnlyAQueuedBuildCountsAsHad",
                    reading(
                            Request.class,
                            request -> Optional.ofNullable(request.getAnnouncement())
                                    .ifPresent(announced -> announced.setSequence(99L)))),
            entry("NoVolumeGoesUnasked", reading(Request.class, request -> request.setPurge(true))),
            entry(
                    "AFailedTrialStopsNothing",
                    reading(
                            FleetChange.class,
                            change -> Optional.ofNullable(change.getFacts())
                                    .filter(facts ->
                                            facts.getStatus().getTypes().isEmpty())
                                    .ifPresent(facts -> facts.getStatus().setState(NodeState.LOST)))),
            entry(
                    "ADeletedEnvironmentIsPruned",
                    cluster -> cluster.misdeciding = decided -> new Decided(
                            decided.writes().stream()
                                    .filter(write ->
                                            !(write.value() instanceof Timer timer && timer.kind() == Timer.Kind.PRUNE))
                                    .toList(),
                            decided.outputs())),
            entry(
                    "NoNodeGetsAnAddressThatItCannotUse",
                    reading(
                            FleetChange.class,
                            change -> Optional.ofNullable(change.getFacts())
                                    .ifPresent(facts -> facts.setWhereabouts(null)))),
            entry(
                    "SecretUsesTellTheTruth",
                    saying(
                            Assignment.class,
                            assignment -> assignment
                                    .getGenerations()
                                    .forEach(generation -> generation.setSecretVersions(Map.of())))),
            entry(
                    "NamesLeadToWhatRuns",
                    saying(
                            Assignment.class,
                            assignment -> assignment
                                    .getGenerations()
                                    .forEach(generation -> generation
                                            .getBriefing()
                                            .getNeighbours()
                                            .forEach(neighbour -> neighbour.setRoutes(List.of()))))),
            entry(
                    "APollBringsEachCommitOnce",
                    storing(StoredEnvironment.class, environment -> environment.setPolled(Map.of()))),
            entry(
                    "OnlyViewsHoldSealedValues",
                    reading(Request.class, request -> request.setActor(String.valueOf(request.getSealedSecret())))),
            entry(
                    "ABuildThatDiesReplacesNothing",
                    storing(StoredInstance.class, instance -> instance.setProbationMillis(0))),
            entry(
                    "ANodeThatWasAwayKeepsWhatWorks",
                    storing(StoredInstance.class, instance -> instance.setVersion(null))),
            entry(
                    "NoRequestIsCutOff",
                    reading(
                            StageEvent.class,
                            event -> Optional.ofNullable(event.getProxy())
                                    .ifPresent(report -> report.setDraining(List.of())))),
            entry("NoCheckpointIsPassedUnasked", reading(Request.class, request -> request.setPrepare(false))),
            entry(
                    "ALockStopsDeployments",
                    saying(
                            EnvironmentView.class,
                            view -> view.getStatus().setLock(new Lock("ci", "a freeze", Instant.EPOCH)))),
            entry(
                    "StablePortsLeadToWhatRuns",
                    saying(
                            Assignment.class,
                            assignment -> Stream.ofNullable(assignment.getRouting())
                                    .flatMap(routing -> routing.getRoutes().stream())
                                    .forEach(route -> route.setNumbers(List.of())))),
            entry("ARollbackSticks", storing(StoredEnvironment.class, environment -> environment.setHolds(List.of()))),
            entry(
                    "OwnSlownessFailsNobody",
                    storing(
                            StoredInstance.class,
                            instance -> instance.setSince(
                                    instance.getPhase() == Phase.UNPLACED ? Instant.EPOCH : instance.getSince()))),
            entry(
                    "ServingNeverFallsBelowTheFloor",
                    reading(
                                    Request.class,
                                    request -> Stream.ofNullable(request.getPlan())
                                            .flatMap(plan -> plan.getWorkloads().stream())
                                            .forEach(workload ->
                                                    workload.getUpdate().setBatch(99)))
                            .andThen(saying(
                                    Assignment.class,
                                    assignment -> assignment
                                            .getGenerations()
                                            .forEach(generation -> generation
                                                    .getDefinition()
                                                    .getUpdate()
                                                    .setBatch(1))))),
            entry(
                    "EveryHistoryConverges",
                    cluster -> cluster.misdeciding = decided -> new Decided(
                            decided.writes().stream()
                                    .filter(write -> !write.key().startsWith("watcher/"))
                                    .toList(),
                            decided.outputs())));

    static Stream<String> invariants() {
        return Invariant.all().stream().map(invariant -> invariant.getClass().getSimpleName());
    }

    @ParameterizedTest
    @MethodSource("invariants")
    void findsItsFault(String invariant) {
        OptionalLong seed = LongStream.range(0, MOST_HISTORIES)
                .filter(each -> isViolated(invariant, each))
                .findFirst();

        assertThat(seed).isPresent();
    }

    /** A fault may also derail a history in ways that are no business of this invariant. */
    private static boolean isViolated(String invariant, long seed) {
        var history = new History(seed, FAULTS.get(invariant));
        history.world.cluster.worlds.forEach(world -> world.invariants.removeIf(
                other -> !other.getClass().getSimpleName().equals(invariant)));
        try {
            if (STORIES.containsKey(invariant)) {
                STORIES.get(invariant).accept(history.world);
            } else {
                history.run();
            }
            return false;
        } catch (AssertionError | RuntimeException e) {
            return String.valueOf(e.getMessage()).startsWith(invariant + ": ");
        }
    }

    private static Workload.Builder pinned(int build) {
        return Workloads.onPort(80, Workloads.service("web", build))
                .setNode("a")
                .setArtifact(Workloads.artifact(Workloads.build(build), "app"));
    }

    private static <T extends SpecificRecord> Consumer<Cluster> reading(Class<T> type, Consumer<T> fault) {
        return cluster -> cluster.misreading = record -> {
            if (!type.isInstance(record)) {
                return record;
            }
            T copy = AvroBytes.decode(type, AvroBytes.encode(record));
            fault.accept(copy);
            return copy;
        };
    }

    private static <T extends SpecificRecord> Consumer<Cluster> storing(Class<T> type, Consumer<T> fault) {
        return cluster -> cluster.misdeciding = decided -> new Decided(
                decided.writes().stream()
                        .map(write -> {
                            if (write.value() == null
                                    || AvroMapping.avroTypeOf(write.value().getClass()) != type) {
                                return write;
                            }
                            T avro = type.cast(AvroMapping.toAvro(write.value()));
                            fault.accept(avro);
                            return new Write(
                                    write.key(),
                                    AvroMapping.fromAvro(write.value().getClass(), avro));
                        })
                        .toList(),
                decided.outputs());
    }

    /** In a record, or in what a view holds. */
    private static <T extends SpecificRecord> Consumer<Cluster> saying(Class<T> type, Consumer<T> fault) {
        return cluster -> cluster.misdeciding = decided -> {
            decided.outputs().stream()
                    .map(Output::value)
                    .flatMap(value -> value instanceof View view
                            ? Stream.of(view.getEnvironment(), view.getDeployment(), view.getVersion(), view.getRun())
                            : Stream.of(value))
                    .filter(type::isInstance)
                    .map(type::cast)
                    .forEach(fault);
            return decided;
        };
    }
}
