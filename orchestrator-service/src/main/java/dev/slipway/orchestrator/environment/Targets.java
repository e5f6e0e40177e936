package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.definition.Wording;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.rollout.AddressConflict;
import dev.slipway.orchestrator.rollout.Roster;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.store.Blueprint;
import dev.slipway.schemas.store.StoredVersion;
import dev.slipway.schemas.view.RefusalKind;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out the plan that a request stands for, given what is deployed when its turn comes. */
final class Targets {

    /** An assignment holds up to three definitions, and must fit in a record. */
    private static final int MAX_ENCODED_BYTES = (1 << 20) + (128 << 10);

    /** Each replica is sent its whole definition, and one decision may send them all. */
    private static final long MAX_ASSIGNED_BYTES = 48 << 20;

    /** What {@code replicas: all} counts as in that sum. */
    private static final int NODES_ASSUMED = 40;

    private final Environment environment;

    Targets(Environment environment) {
        this.environment = environment;
    }

    /** The result shares no list with what is stored, so it can be pinned in place. */
    Blueprint of(Request request, @Nullable Plan plan) throws Refused {
        Blueprint target = switch (request.getKind()) {
            case DEPLOY -> written(request, atBaseVersion(request, Objects.requireNonNull(plan)));
            case DEPLOY_SESSION ->
                written(request, new Sessions(environment).merged(Objects.requireNonNull(request.getSessionId())));
            case ANNOUNCE ->
                AnnouncedBuilds.patch(environment.latest(), Objects.requireNonNull(request.getAnnouncement()));
            case ROLLBACK, PREVIEW_ROLLBACK -> version(Objects.requireNonNull(request.getVersion()));
            case RESTART -> currentWith(Objects.requireNonNull(request.getWorkloadName()));
            default -> throw new IllegalArgumentException(request.getKind() + " has no plan");
        };
        checkWhole(target.getPlan());
        return new Blueprint(Plans.of(target.getPlan().getWorkloads()), target.getDeclared());
    }

    static void checkSize(Plan plan, Limits limits) throws Refused {
        int workloads = plan.getWorkloads().size();
        long instances = plan.getWorkloads().stream()
                .mapToLong(workload -> workload.getEveryNode() ? 1 : workload.getReplicas())
                .sum();
        if (workloads > limits.workloads()) {
            throw new Refused(
                    RefusalKind.TOO_LARGE,
                    "A plan takes " + limits.workloads() + " workloads, and this one has " + workloads + ".");
        }
        if (instances > limits.instances()) {
            throw new Refused(
                    RefusalKind.TOO_LARGE,
                    "A plan takes " + limits.instances() + " instances, and this one has " + instances + ".");
        }
        if (AvroBytes.encode(plan).length > MAX_ENCODED_BYTES) {
            throw new Refused(RefusalKind.TOO_LARGE, "A plan takes 1 MiB, and this one is larger.");
        }
        long assigned = plan.getWorkloads().stream()
                .mapToLong(workload -> (long) AvroBytes.encode(workload).length
                        * (workload.getEveryNode() ? NODES_ASSUMED : workload.getReplicas()))
                .sum();
        if (assigned > MAX_ASSIGNED_BYTES) {
            throw new Refused(
                    RefusalKind.TOO_LARGE,
                    "The definitions of all replicas together take " + Wording.size(MAX_ASSIGNED_BYTES)
                            + ", and these have " + (assigned >> 20) + "Mi. Move large files into the artifact.");
        }
    }

    /** Refuses a plan under which an instance would have to be given an address that its node cannot use. */
    static void checkAddresses(Request request, Plan plan, Roster roster, Fleet fleet) throws Refused {
        String restart = request.getKind() == RequestKind.RESTART ? request.getWorkloadName() : null;
        Optional<AddressConflict> conflict = AddressConflict.find(plan, restart, roster, fleet);
        if (conflict.isPresent()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    conflict.get().message(),
                    List.of(conflict.get().workload()));
        }
    }

    /** Two sound plans can merge into one that is not, so these rules are checked here as well as at the gateway. */
    private void checkWhole(Plan plan) throws Refused {
        if (plan.getWorkloads().isEmpty()) {
            throw new Refused(
                    RefusalKind.INVALID,
                    "Expected a workload, and the plan has none. To remove everything, delete the environment.");
        }
        checkSize(plan, environment.limits());
        Set<String> ordered = Plans.inDependencyOrder(plan).keySet();
        List<String> stuck = plan.getWorkloads().stream()
                .map(Workload::getName)
                .filter(name -> !ordered.contains(name))
                .toList();
        if (!stuck.isEmpty()) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "The dependencies of " + String.join(", ", stuck) + " are missing from the plan or form a cycle.",
                    stuck);
        }
    }

    private Plan atBaseVersion(Request request, Plan plan) throws Refused {
        Long base = request.getBaseVersion();
        long version = environment.stored().getVersion();
        if (base != null && base != version) {
            throw new Refused(
                    RefusalKind.CONFLICT,
                    "Expected the environment to be at version " + base + ", and it is at version " + version + ".");
        }
        return plan;
    }

    private Blueprint written(Request request, Plan plan) {
        Blueprint current = environment.current();
        Map<String, Workload> deployed = Plans.byName(current.getPlan());
        List<Workload> workloads = new ArrayList<>();
        Map<String, Source> declared = new HashMap<>();
        for (Workload written : plan.getWorkloads()) {
            // A push leaves the source as it was written, and a refresh makes up for one that was never announced.
            Optional<Workload> announced = AnnouncedBuilds.inherit(current, written)
                    .filter(build -> !(request.getRefresh()
                            && Plans.source(written)
                                    .map(Plans::place)
                                    .equals(Plans.source(build).map(Plans::place))));
            Workload workload = announced.orElse(written);
            Workload before = deployed.get(workload.getName());
            // A session starts from the announced build, and has not chosen it by leaving it alone.
            boolean leftAlone = request.getKind() == RequestKind.DEPLOY_SESSION
                    && before != null
                    && Plans.source(before).equals(Plans.source(workload));
            Source replaced = current.getDeclared().get(workload.getName());
            if (replaced != null && (announced.isPresent() || leftAlone)) {
                declared.put(workload.getName(), replaced);
            }
            // New content under an old name must not replace what holds data, unless that is asked for.
            boolean keepsPin = before != null && Plans.holdsData(workload) && !request.getRefresh();
            workloads.add(before != null && keepsPin ? Plans.pinnedLike(workload, before) : workload);
        }
        return new Blueprint(Plans.of(workloads), declared);
    }

    private Blueprint version(long number) throws Refused {
        return environment
                .version(number)
                .map(StoredVersion::getBlueprint)
                .orElseThrow(() -> new Refused(
                        RefusalKind.NOT_FOUND,
                        "Expected version " + number + ", and the environment has no such version."));
    }

    private Blueprint currentWith(String workload) throws Refused {
        Blueprint current = environment.current();
        if (!Plans.byName(current.getPlan()).containsKey(workload)) {
            throw new Refused(
                    RefusalKind.NOT_FOUND,
                    "Expected a workload named " + workload + ", and the current version has none.",
                    List.of(workload));
        }
        return current;
    }
}
