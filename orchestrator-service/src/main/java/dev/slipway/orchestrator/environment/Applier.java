package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.environment.Action.Ask;
import dev.slipway.orchestrator.environment.Action.Attribute;
import dev.slipway.orchestrator.environment.Action.Connect;
import dev.slipway.orchestrator.environment.Action.CountWaitFrom;
import dev.slipway.orchestrator.environment.Action.Create;
import dev.slipway.orchestrator.environment.Action.Drop;
import dev.slipway.orchestrator.environment.Action.ExcuseSilence;
import dev.slipway.orchestrator.environment.Action.Fail;
import dev.slipway.orchestrator.environment.Action.ForgetVolumes;
import dev.slipway.orchestrator.environment.Action.Forgive;
import dev.slipway.orchestrator.environment.Action.GiveUpPurge;
import dev.slipway.orchestrator.environment.Action.Label;
import dev.slipway.orchestrator.environment.Action.NoteDependencies;
import dev.slipway.orchestrator.environment.Action.Pin;
import dev.slipway.orchestrator.environment.Action.Prepare;
import dev.slipway.orchestrator.environment.Action.Purge;
import dev.slipway.orchestrator.environment.Action.Reinstate;
import dev.slipway.orchestrator.environment.Action.RenewVolume;
import dev.slipway.orchestrator.environment.Action.Retire;
import dev.slipway.orchestrator.environment.Action.Start;
import dev.slipway.orchestrator.environment.Action.Wait;
import dev.slipway.orchestrator.environment.Action.Withdraw;
import dev.slipway.orchestrator.fleet.VolumeReport;
import dev.slipway.orchestrator.plan.Fingerprint;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.state.Key;
import dev.slipway.orchestrator.state.UnitOfWork;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The only writer of an environment's instances, generations and volume locations. It decides nothing. */
public final class Applier {

    private final EnvironmentScope scope;
    private final UnitOfWork work;
    private final List<Instance> dropped = new ArrayList<>();

    public Applier(EnvironmentScope scope) {
        this.scope = scope;
        this.work = scope.work();
    }

    public void apply(List<? extends Action> actions) {
        actions.forEach(this::apply);
    }

    /** It touches one instance, whatever the size of the environment. Empty for a duplicate, a straggler or a stranger's event. */
    public Optional<Observation> apply(Report report) {
        Optional<Observation> observed = work.get(instanceKey(report.sender().generation()))
                .flatMap(instance -> Observation.of(instance, report, scope.now()));
        observed.ifPresent(observation -> {
            Instance instance = observation.instance();
            boolean changedVolumes = !instance.spec().volumes().isEmpty()
                    && work.get(locationKey(instance))
                            .filter(location -> location.node().equals(instance.node()))
                            .map(location -> replace(location, observation.applyTo(location)))
                            .orElse(false);
            // Its assignment says which volumes the node may make.
            save(changedVolumes ? instance.withContact(instance.contact().withUnsent(true)) : instance);
        });
        return observed;
    }

    /** Returns whether that is news. */
    public boolean apply(String node, VolumeReport report) {
        return work.get(Tables.VOLUME_LOCATIONS.key(scope.name(), report.workload(), report.replica()))
                .filter(location ->
                        location.node().equals(node) && location.volumes().contains(report.name()))
                .map(location -> replace(location, location.with(report)))
                .orElse(false);
    }

    /** Writes the assignments that have changed since the last call. */
    public void sendAssignments() {
        Environment environment = scope.environment();
        new Assignments(environment).changed(dropped).forEach(work::send);
        dropped.clear();
        environment.allInstances().stream()
                .filter(instance -> instance.contact().unsent())
                .forEach(
                        instance -> save(instance.withContact(instance.contact().withUnsent(false))));
    }

    private void apply(Action action) {
        if (action instanceof Create create) {
            add(create.instance());
        } else if (action instanceof Attribute attribute) {
            change(attribute.generation(), instance -> instance.withOwner(attribute.owner()));
        } else if (action instanceof Wait wait) {
            change(
                    wait.generation(),
                    instance -> instance.withNode(wait.node())
                            .withSetbacks(instance.setbacks().withRefusedBy(wait.refusedBy())));
        } else if (action instanceof CountWaitFrom count) {
            change(count.generation(), instance -> instance.withSince(count.since()));
        } else if (action instanceof Prepare prepare) {
            prepare(prepare);
        } else if (action instanceof Action.LeaveToItsSchedule leave) {
            Instance verified = instance(leave.generation());
            save(ordered(verified, Phase.ENDED).asCompleted());
            // Its node has prepared it, and so has the volumes under its name.
            save(locationOf(verified).withStarted(List.of()));
        } else if (action instanceof Action.Heal heal) {
            change(
                    heal.generation(),
                    instance -> instance.withAilment(
                            instance.ailment().healing(heal.until(), instance.restarts(), heal.heals())));
        } else if (action instanceof Pin pin) {
            tell(pin.generation(), generation -> generation.withDefinition(pin.pinned()));
            change(
                    pin.generation(),
                    instance -> instance.withSpec(instance.spec()
                            .withFingerprint(Fingerprint.of(pin.pinned()))
                            .withSha256(pin.pinned().digest())));
        } else if (action instanceof Start start) {
            start(start);
        } else if (action instanceof Connect connect) {
            tell(
                    connect.generation(),
                    generation -> generation.withLaunch(generation.launch().withUpstreams(connect.upstreams())));
            change(
                    connect.generation(),
                    instance -> instance.withRun(instance.run().withUpstreams(connect.upstreams())));
        } else if (action instanceof Action.Brief brief) {
            brief(brief);
        } else if (action instanceof Withdraw withdraw) {
            change(
                    withdraw.generation(),
                    instance -> instance.withPhase(Phase.WITHDRAWN).withSince(scope.now()));
        } else if (action instanceof Reinstate reinstate) {
            change(reinstate.generation(), instance -> instance.withPhase(Phase.RUN));
        } else if (action instanceof Retire retire) {
            change(
                    retire.generation(),
                    instance -> instance.is(Phase.UNPLACED)
                            ? instance.withPhase(Phase.ENDED)
                            : instance.isLive() ? ordered(instance, Phase.RETIRED) : instance);
        } else if (action instanceof Fail fail) {
            change(
                    fail.generation(),
                    instance -> instance.withSetbacks(
                            instance.setbacks().withFailure(fail.failure()).withRetryAt(fail.retryAt())));
        } else if (action instanceof Forgive forgive) {
            change(
                    forgive.generation(),
                    instance -> instance.withSetbacks(instance.setbacks().withRetryAt(null)));
        } else if (action instanceof Label label) {
            change(
                    label.generation(),
                    instance -> instance.withSpec(instance.spec().withVersion(label.version())));
        } else if (action instanceof Action.Retime retime) {
            change(
                    retime.generation(),
                    instance -> instance.withSpec(instance.spec().withTimes(retime.grace(), retime.drain())));
        } else if (action instanceof Action.MissRestart miss) {
            change(
                    miss.generation(),
                    instance -> instance.withSpec(instance.spec().withMissedRestart(true)));
        } else if (action instanceof Ask ask) {
            change(
                    ask.generation(),
                    instance -> instance.withContact(instance.contact().at(scope.now(), ask.unanswered(), true)));
        } else if (action instanceof ExcuseSilence excuse) {
            change(
                    excuse.generation(),
                    instance -> instance.withContact(instance.contact().withUnanswered(0)));
        } else if (action instanceof Drop drop) {
            dropped.add(instance(drop.generation()));
            work.delete(instanceKey(drop.generation()));
            work.delete(generationKey(drop.generation()));
        } else if (action instanceof Action.ForgetDefinition forget) {
            work.delete(generationKey(forget.generation()));
        } else {
            applyToVolumes(action);
        }
    }

    private void applyToVolumes(Action action) {
        if (action instanceof Purge purge) {
            add(Instance.purging(
                    scope.header().nextGeneration(),
                    purge.location(),
                    purge.volumes(),
                    purge.deploymentId(),
                    scope.now()));
            save(purge.location().without(purge.volumes()));
        } else if (action instanceof GiveUpPurge giveUp) {
            Instance purge = instance(giveUp.generation());
            VolumeLocation location = locationOf(purge);
            // A stack that has been given to another node since is that node's.
            if (location.node().equals(purge.node())) {
                save(location.withStarted(purge.spec().volumes())
                        .withDependsOn(purge.spec().dependsOn()));
            }
            save(ordered(purge, Phase.ENDED));
        } else if (action instanceof ForgetVolumes forget) {
            save(forget.location().without(forget.volumes()));
        } else if (action instanceof Action.Rename rename) {
            save(rename.location().without(rename.location().volumes()));
            save(rename.location().renamedTo(rename.workload()));
        } else if (action instanceof Action.Relocate relocate) {
            VolumeLocation former = relocate.location();
            add(Instance.purging(
                    scope.header().nextGeneration(), former, former.volumes(), relocate.deploymentId(), scope.now()));
            save(former.movedTo(relocate.node()));
        } else if (action instanceof RenewVolume renew) {
            save(renew.location().withNew(List.of(renew.volume())));
        } else if (action instanceof NoteDependencies note) {
            save(note.location().withDependsOn(note.dependsOn()));
        } else {
            throw new IllegalArgumentException("there is no way to apply " + action.getClass());
        }
    }

    private void add(Instance instance) {
        if (instance.generation() != scope.header().nextGeneration()) {
            throw new IllegalStateException("generation " + instance.generation() + " is not the next");
        }
        scope.update(header -> header.withNextGeneration(instance.generation() + 1));
        save(instance);
    }

    private void prepare(Prepare prepare) {
        Instance instance = instance(prepare.generation());
        Workload definition = prepare.definition();
        String deploymentId = instance.owner().deploymentId();
        String traceParent = Optional.ofNullable(deploymentId)
                .flatMap(scope::deployment)
                .map(deployment -> deployment.feed().traceParent())
                .orElse(null);
        Map<String, Long> secrets = scope.secretVersions(definition.secretNames());
        work.put(
                generationKey(prepare.generation()),
                new Generation(
                        prepare.generation(),
                        deploymentId,
                        definition,
                        Generation.Launch.NOT_YET,
                        new Generation.Origin(
                                prepare.peers(),
                                traceParent,
                                scope.now(),
                                secrets,
                                prepare.errand() == null ? instance.spec().oneOffFor() : null,
                                prepare.errand()),
                        List.of(),
                        null,
                        Briefing.NONE));
        save(ordered(instance, Phase.PREPARE)
                .withNode(prepare.node())
                .withSpec(instance.spec().withHeldSecrets(SecretUse.heldBy(definition, secrets))));
    }

    private void start(Start start) {
        tell(
                start.generation(),
                generation -> generation.withLaunch(new Generation.Launch(
                        Generation.Intent.RUN, start.upstreams(), start.preferredPorts(), start.probation())));
        Instance instance = instance(start.generation());
        List<String> fresh = List.of();
        if (!instance.spec().volumes().isEmpty()) {
            VolumeLocation location = locationOf(instance);
            fresh = location.newAmong(instance.spec().volumes());
            save(location.withNew(fresh));
        }
        save(ordered(instance, Phase.RUN)
                .withRun(new Instance.Run(
                        true, false, start.upstreams(), start.upstreamNodes(), fresh, start.probation(), null, null)));
    }

    /** It asks nothing of the node, so it gives a silent one no more time. */
    private void brief(Action.Brief brief) {
        Key<Generation> key = generationKey(brief.generation());
        work.put(key, work.get(key).orElseThrow().withBriefing(brief.briefing()));
        change(
                brief.generation(),
                instance -> instance.withContact(instance.contact()
                        .withBriefed(brief.briefing().digest())
                        .withUnsent(true)));
    }

    /** Its node is told, and has all the time anew to answer. */
    private Instance ordered(Instance instance, Phase phase) {
        return instance.withPhase(phase).withContact(instance.contact().at(scope.now(), 0, true));
    }

    private void tell(long number, UnaryOperator<Generation> change) {
        work.put(
                generationKey(number),
                change.apply(work.get(generationKey(number)).orElseThrow()));
        change(
                number,
                instance -> instance.withContact(
                        instance.contact().at(scope.now(), instance.contact().unanswered(), true)));
    }

    private void change(long generation, UnaryOperator<Instance> change) {
        save(change.apply(instance(generation)));
    }

    private Instance instance(long generation) {
        return work.get(instanceKey(generation)).orElseThrow();
    }

    private VolumeLocation locationOf(Instance instance) {
        return work.get(locationKey(instance)).orElseGet(() -> VolumeLocation.emptyFor(instance));
    }

    private boolean replace(VolumeLocation before, VolumeLocation after) {
        save(after);
        return !after.equals(before);
    }

    private void save(Instance instance) {
        work.put(instanceKey(instance.generation()), instance);
    }

    private void save(VolumeLocation location) {
        Key<VolumeLocation> key = Tables.VOLUME_LOCATIONS.key(scope.name(), location.workload(), location.replica());
        if (location.volumes().isEmpty()) {
            work.delete(key);
        } else {
            work.put(key, location);
        }
    }

    private Key<Instance> instanceKey(long generation) {
        return Tables.INSTANCES.key(scope.name(), generation);
    }

    private Key<Generation> generationKey(long generation) {
        return Tables.GENERATIONS.key(scope.name(), generation);
    }

    private Key<VolumeLocation> locationKey(Instance instance) {
        return Tables.VOLUME_LOCATIONS.key(scope.name(), instance.workload(), instance.replica());
    }
}
