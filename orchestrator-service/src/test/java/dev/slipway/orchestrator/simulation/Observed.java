package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.AuditEntry;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.InstanceChanges;
import dev.slipway.schemas.status.RunStatus;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.ChangesView;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.EventView;
import dev.slipway.schemas.view.ScheduleView;
import dev.slipway.schemas.view.SecretView;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.Verdict;
import dev.slipway.schemas.view.VersionView;
import dev.slipway.schemas.view.View;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What gateways and nodes have been told: the compacted topics, and nothing of the orchestrator's own state. */
public final class Observed {

    public final Map<String, DeploymentStatus> deployments = new LinkedHashMap<>();
    public final Map<String, EventView> events = new LinkedHashMap<>();
    public final Map<String, SessionView> sessions = new LinkedHashMap<>();
    public final Map<String, Verdict> verdicts = new LinkedHashMap<>();
    public final Map<String, SecretView> secrets = new TreeMap<>();
    public final TreeMap<Long, VersionView> versions = new TreeMap<>();
    public final Map<AssignmentKey, Assignment> assignments = new LinkedHashMap<>();
    /** The IDs of the deployments that found the queue full. */
    public final Set<String> turnedAway = new HashSet<>();

    /** By node. */
    public final Map<String, Assignment> routings = new TreeMap<>();

    public final Map<String, RunStatus> runs = new LinkedHashMap<>();
    public final Map<String, ScheduleView> schedules = new TreeMap<>();
    public final List<AuditEntry> audit = new ArrayList<>();

    public EnvironmentView view;

    public EnvironmentStatus environment() {
        return view.getStatus();
    }

    /** The version in force, as it is scaled. */
    public Plan current() {
        Plan plan = planned();
        if (view == null || environment().getScales().isEmpty()) {
            return plan;
        }
        Map<String, Workload> workloads = Workloads.byName(plan);
        environment()
                .getScales()
                .forEach(scale -> workloads.compute(
                        scale.getWorkload(),
                        (name, workload) -> Workload.newBuilder(workload)
                                .setReplicas(scale.getReplicas())
                                .build()));
        return new Plan(List.copyOf(workloads.values()), null);
    }

    public Plan planned() {
        return view != null && view.getDeployed()
                ? versions.get(environment().getVersion()).getPlan()
                : new Plan(List.of(), null);
    }

    /** Of replicas. */
    public List<Generation> wanted() {
        return assignments.values().stream()
                .flatMap(assignment -> assignment.getGenerations().stream())
                .filter(generation -> !isOneOff(generation))
                .toList();
    }

    static boolean isOneOff(Generation generation) {
        return generation.getRunId() != null || generation.getErrand() != null;
    }

    void apply(Output output) {
        if (output.topic() == Topics.ASSIGNMENTS && output.key().contains(AssignmentKey.ROUTES)) {
            set(routings, AssignmentKey.parse(output.key()).node(), (Assignment) output.value());
        } else if (output.topic() == Topics.ASSIGNMENTS) {
            set(assignments, AssignmentKey.parse(output.key()), (Assignment) output.value());
        } else if (output.value() instanceof AuditEntry entry) {
            audit.add(entry);
        } else if (output.topic() == Topics.VIEWS) {
            ViewKey key = ViewKey.parse(output.key());
            View value = output.value() == null ? new View() : (View) output.value();
            if (value.getDeployment() != null && value.getDeployment().getQueueWasFull()) {
                turnedAway.add(key.id());
            }
            switch (key.kind()) {
                case ENVIRONMENT -> view = value.getEnvironment();
                case DEPLOYMENT ->
                    set(
                            deployments,
                            key.id(),
                            value.getDeployment() == null
                                    ? null
                                    : value.getDeployment().getStatus());
                case RUN ->
                    set(
                            runs,
                            key.id(),
                            value.getRun() == null ? null : value.getRun().getStatus());
                case SCHEDULE -> set(schedules, key.id(), value.getSchedule());
                case CHANGES -> Optional.ofNullable(value.getChanges()).ifPresent(this::apply);
                case EVENT -> set(events, key.id(), value.getEvent());
                case SESSION -> set(sessions, key.id(), value.getSession());
                case SECRET -> set(secrets, key.id(), value.getSecret());
                case VERDICT -> set(verdicts, key.id(), value.getVerdict());
                case VERSION -> set(versions, Long.valueOf(key.id()), value.getVersion());
                default -> throw new AssertionError(key);
            }
        }
    }

    private void apply(ChangesView changes) {
        if (changes.getDeploymentId() == null) {
            view = EnvironmentView.newBuilder(view).build();
            InstanceChanges.apply(changes, view.getStatus());
        } else {
            DeploymentStatus next = DeploymentStatus.newBuilder(deployments.get(changes.getDeploymentId()))
                    .build();
            InstanceChanges.apply(changes, next);
            deployments.put(next.getId(), next);
        }
    }

    private static <K, V> void set(Map<K, V> map, K key, V value) {
        if (value == null) {
            map.remove(key);
        } else {
            map.put(key, value);
        }
    }
}
