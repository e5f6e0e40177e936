package dev.slipway.orchestrator.store;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.engine.Input;
import dev.slipway.orchestrator.engine.Verdict;
import dev.slipway.orchestrator.engine.Watchers;
import dev.slipway.orchestrator.environment.Announcement;
import dev.slipway.orchestrator.environment.Assignment;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.DeploymentPhase;
import dev.slipway.orchestrator.environment.Generation;
import dev.slipway.orchestrator.environment.Header;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Proxy;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.environment.Secret;
import dev.slipway.orchestrator.environment.Version;
import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.fleet.FleetChange;
import dev.slipway.orchestrator.fleet.ListeningGateways;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.fleet.NodeSignal;
import dev.slipway.orchestrator.fleet.NodeStatus;
import dev.slipway.orchestrator.fleet.ObservedClock;
import dev.slipway.orchestrator.fleet.TrackedNode;
import dev.slipway.orchestrator.history.Audit;
import dev.slipway.orchestrator.history.History;
import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.projection.EnvironmentSnapshots;
import dev.slipway.orchestrator.projection.Pacing;
import dev.slipway.orchestrator.run.Run;
import dev.slipway.orchestrator.run.RunLog;
import dev.slipway.orchestrator.run.Schedules;
import dev.slipway.orchestrator.run.Timetable;
import dev.slipway.orchestrator.secret.Secrets;
import dev.slipway.orchestrator.session.Session;
import dev.slipway.orchestrator.state.Name;
import dev.slipway.orchestrator.state.Timer;
import dev.slipway.orchestrator.status.DeploymentStatus;
import dev.slipway.orchestrator.status.EnvironmentStatus;
import dev.slipway.orchestrator.status.RunStatus;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.request.AuditEntry;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.store.StoredClock;
import dev.slipway.schemas.store.StoredDeployment;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredGateways;
import dev.slipway.schemas.store.StoredHome;
import dev.slipway.schemas.store.StoredInstance;
import dev.slipway.schemas.store.StoredName;
import dev.slipway.schemas.store.StoredNames;
import dev.slipway.schemas.store.StoredNode;
import dev.slipway.schemas.store.StoredPace;
import dev.slipway.schemas.store.StoredPage;
import dev.slipway.schemas.store.StoredPosition;
import dev.slipway.schemas.store.StoredProxy;
import dev.slipway.schemas.store.StoredRun;
import dev.slipway.schemas.store.StoredSchedule;
import dev.slipway.schemas.store.StoredSecret;
import dev.slipway.schemas.store.StoredSession;
import dev.slipway.schemas.store.StoredTimer;
import dev.slipway.schemas.store.StoredVersion;
import dev.slipway.schemas.view.ChangesView;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.EventView;
import dev.slipway.schemas.view.InstancePage;
import dev.slipway.schemas.view.RunView;
import dev.slipway.schemas.view.ScheduleView;
import dev.slipway.schemas.view.SecretView;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.VersionView;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.schemas.wire.StoredRecords;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.specific.SpecificRecord;

/** Which Avro record each of the core's is stored or sent as. */
public final class AvroMapping {

    static final Map<Class<? extends Record>, Class<? extends SpecificRecord>> STORED = Map.ofEntries(
            entry(Header.class, StoredEnvironment.class),
            entry(Deployment.class, StoredDeployment.class),
            entry(Plan.class, dev.slipway.schemas.plan.Plan.class),
            entry(Blueprint.class, dev.slipway.schemas.store.Blueprint.class),
            entry(Version.class, StoredVersion.class),
            entry(Session.class, StoredSession.class),
            entry(Secret.class, StoredSecret.class),
            entry(Announcement.class, dev.slipway.schemas.request.Announcement.class),
            entry(Instance.class, StoredInstance.class),
            entry(Generation.class, dev.slipway.schemas.node.Generation.class),
            entry(VolumeLocation.class, StoredHome.class),
            entry(Proxy.class, StoredProxy.class),
            entry(Run.class, StoredRun.class),
            entry(Timetable.class, StoredSchedule.class),
            entry(RunLog.Finished.class, StoredNames.class),
            entry(Name.class, StoredName.class),
            entry(Watchers.Watched.class, StoredNames.class),
            entry(Timer.class, StoredTimer.class),
            entry(Node.class, NodeFacts.class),
            entry(TrackedNode.class, StoredNode.class),
            entry(ObservedClock.class, StoredClock.class),
            entry(ListeningGateways.class, StoredGateways.class),
            entry(Pacing.Pace.class, StoredPace.class),
            entry(Pacing.SentPage.class, StoredPage.class),
            entry(Position.class, StoredPosition.class));

    static final Map<Class<? extends Record>, Class<? extends SpecificRecord>> ON_TOPICS = Map.ofEntries(
            entry(Workload.class, dev.slipway.schemas.plan.Workload.class),
            entry(Report.class, StageEvent.class),
            entry(NodeSignal.class, dev.slipway.schemas.node.NodeSignal.class),
            entry(FleetChange.class, dev.slipway.schemas.node.FleetChange.class),
            entry(Input.Echo.class, dev.slipway.schemas.node.Echo.class),
            entry(Assignment.class, dev.slipway.schemas.node.Assignment.class),
            entry(NodeStatus.class, dev.slipway.schemas.status.NodeStatus.class),
            entry(DeploymentStatus.class, dev.slipway.schemas.status.DeploymentStatus.class),
            entry(EnvironmentStatus.class, dev.slipway.schemas.status.EnvironmentStatus.class),
            entry(EnvironmentSnapshots.View.class, EnvironmentView.class),
            entry(EnvironmentSnapshots.Pruned.class, View.class),
            entry(DeploymentLog.View.class, DeploymentView.class),
            entry(Pacing.Changes.class, ChangesView.class),
            entry(Pacing.Page.class, InstancePage.class),
            entry(DeploymentLog.Event.class, EventView.class),
            entry(History.VersionView.class, VersionView.class),
            entry(Session.View.class, SessionView.class),
            entry(Secrets.View.class, SecretView.class),
            entry(RunStatus.class, dev.slipway.schemas.status.RunStatus.class),
            entry(RunLog.View.class, RunView.class),
            entry(Schedules.View.class, ScheduleView.class),
            entry(Audit.Entry.class, AuditEntry.class),
            entry(Verdict.class, dev.slipway.schemas.view.Verdict.class));

    private static final Map<Class<?>, RecordMapping> MAPPINGS = new ConcurrentHashMap<>();

    private AvroMapping() {}

    /** The types in the orchestrator's changelogs. */
    public static StoredRecords storedRecords() {
        return new StoredRecords(STORED.values().stream()
                .distinct()
                .sorted(Comparator.comparing(Class::getName))
                .toList());
    }

    public static SpecificRecord toAvro(Record value) {
        return mappingOf(value.getClass()).toAvro(value);
    }

    public static <T extends Record> T fromAvro(Class<T> type, SpecificRecord avro) {
        return type.cast(mappingOf(type).fromAvro(avro));
    }

    public static Class<? extends SpecificRecord> avroTypeOf(Class<?> type) {
        return requireNonNull(
                STORED.containsKey(type) ? STORED.get(type) : ON_TOPICS.get(type),
                () -> "there is no Avro record for " + type);
    }

    static RecordMapping mappingOf(Class<?> type) {
        return MAPPINGS.computeIfAbsent(type, absent -> new RecordMapping(type, AvroBytes.schemaOf(avroTypeOf(type))));
    }

    /** A stored name cannot change, and the core's can. */
    static String fieldFor(RecordComponent component) {
        if (component.getType() == DeploymentPhase.class) {
            return "course";
        }
        return component.getType() == Duration.class ? component.getName() + "Millis" : component.getName();
    }
}
