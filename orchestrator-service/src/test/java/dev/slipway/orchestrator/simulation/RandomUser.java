package dev.slipway.orchestrator.simulation;

import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Canary;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Overlap;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Wave;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.VersionRef;
import dev.slipway.schemas.status.VolumeState;
import dev.slipway.schemas.status.VolumeStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sends whatever a team and its CI might, sensible or not. */
final class RandomUser {

    private static final List<String> NAMES = List.of("db", "migrate", "web");

    private static final List<String> SECRETS = List.of("db.password", "token");

    private final World world;
    private final Random random;
    private final boolean usesSecrets;
    private final int mostReplicas;

    /** Whether its plans have links and polls. */
    private final boolean usesBriefings;

    /** Whether they have stable ports, canaries and waves. */
    private final boolean releases;

    /** Whether they have schedules, mounts and renames. */
    private final boolean operates;

    private final List<String> sessions = new ArrayList<>();

    /** @param mostReplicas of one workload */
    RandomUser(World world, int mostReplicas, boolean usesBriefings, boolean releases, boolean operates) {
        this.operates = operates;
        this.releases = releases;
        this.usesBriefings = usesBriefings;
        this.mostReplicas = mostReplicas;
        this.world = world;
        this.random = world.random;
        this.usesSecrets = oneIn(3);
    }

    /** Sets, removes or reseals one, the last perhaps by a version that is out of date. */
    void changeASecret() {
        if (!usesSecrets) {
            return;
        }
        String sealed = OnlyViewsHoldSealedValues.MARK + world.requests.size();
        Request.Builder request = switch (random.nextInt(5)) {
            case 0 -> request(RequestKind.REMOVE_SECRET);
            case 1 ->
                request(RequestKind.RESEAL_SECRET)
                        .setVersion(1L + random.nextInt(2))
                        .setSealedSecret(sealed);
            default -> request(RequestKind.PUT_SECRET).setSealedSecret(sealed);
        };
        world.send(request.setSecretName(pick(SECRETS)));
    }

    void act() {
        int dice = random.nextInt(100);
        Optional<VolumeStatus> missing = Stream.ofNullable(world.observed.view)
                .flatMap(view -> view.getStatus().getVolumes().stream())
                .filter(volume -> volume.getState() == VolumeState.MISSING)
                .findFirst();
        if (missing.isPresent() && oneIn(2)) {
            world.send(request(RequestKind.ABANDON_VOLUME)
                    .setWorkloadName(missing.get().getWorkload())
                    .setReplica(missing.get().getReplica())
                    .setVolumeName(missing.get().getName()));
        } else if (world.observed.view != null
                && !world.observed.environment().getHolds().isEmpty()
                && oneIn(4)) {
            world.send(request(RequestKind.RESUME));
        } else if (dice < 38 || world.recentRequests().isEmpty()) {
            world.send(request(RequestKind.DEPLOY)
                    .setPlan(plan())
                    .setPurge(oneIn(5))
                    .setPrepare(releases && oneIn(6))
                    .setDryRun(oneIn(12))
                    .setBaseVersion(oneIn(12) ? (Long) 1L : null));
        } else if (dice < 50) {
            world.cancel(world.requests
                    .get(Math.max(0, world.requests.size() - 1 - random.nextInt(2)))
                    .getId());
        } else if (dice < 58) {
            int build = 1 + random.nextInt(6);
            world.send(request(RequestKind.ANNOUNCE)
                    .setAnnouncement(new Announcement(
                            "app", Workloads.build(build), oneIn(2) ? null : (Long) (long) build, null, null)));
        } else if (dice < 63) {
            sendOrPreview(
                    request(RequestKind.ROLLBACK)
                            .setVersion(1L + random.nextInt(3))
                            .setRunJobs(oneIn(4))
                            .setPurge(oneIn(4)),
                    RequestKind.PREVIEW_ROLLBACK);
        } else if (dice < 67) {
            world.send(request(RequestKind.RESTART).setWorkloadName(pick(NAMES)));
        } else if (dice < 72) {
            sendOrPreview(
                    request(RequestKind.DELETE).setPurge(oneIn(2)).setAbandon(oneIn(2)), RequestKind.PREVIEW_DELETE);
        } else if (dice < 76) {
            world.resend(pick(world.recentRequests()));
        } else {
            useSession();
        }
    }

    /** What goes on between requests: traffic, approvals, and now and then a lock or a promotion. */
    void watchARelease() {
        int dice = random.nextInt(40);
        if (dice < 14) {
            world.serve(random.nextInt(300));
        } else if (dice < 30) {
            approve();
        } else if (dice < 33) {
            SimulatedProxy proxy = pick(List.copyOf(world.nodes.values())).proxy;
            proxy.busy = !proxy.busy;
        } else if (dice == 33) {
            world.send(request(RequestKind.LOCK).setMessage("a freeze"));
        } else if (dice == 34) {
            world.send(request(RequestKind.PROMOTE)
                    .setPromotedFrom(new VersionRef("staging", 1L))
                    .setPlan(Workloads.plan(Workloads.service(pick(NAMES), world.promotedBuild()))));
        } else {
            unlock();
        }
    }

    /** Returns whether a checkpoint was passed. */
    private boolean approve() {
        return List.copyOf(world.observed.deployments.values()).stream()
                .filter(deployment -> deployment.getAwaiting() == Awaiting.APPROVAL)
                .anyMatch(deployment -> world.approve(deployment.getId()).getRefusal() == null);
    }

    /** One checkpoint may follow another with nothing to do in between. */
    void approveAll() {
        if (approve()) {
            approveAll();
        }
    }

    void unlock() {
        if (world.observed.view != null && world.observed.environment().getLock() != null) {
            world.send(request(RequestKind.UNLOCK));
        }
    }

    /** Whatever has gone before, this must succeed once the faults have stopped. */
    void deploySomethingSound() {
        DeploymentStatus last = world.deploy(
                Workloads.service("db", 9).setReplicas(2),
                Workloads.service("web", 9)
                        .setEveryNode(true)
                        .setDependsOn(world.isScattered() ? List.of() : List.of("db")));
        assertThat(last.getState()).as(last::toString).isEqualTo(DeploymentState.SUCCEEDED);
    }

    private void sendOrPreview(Request.Builder request, RequestKind preview) {
        world.send(oneIn(8) ? request.setKind(preview).setDryRun(true) : request);
    }

    private void useSession() {
        if (sessions.isEmpty() || oneIn(3)) {
            sessions.add(world.send(request(RequestKind.OPEN_SESSION)));
        }
        String session = pick(sessions);
        Request.Builder edit = switch (random.nextInt(8)) {
            case 0 -> request(RequestKind.DISCARD_SESSION);
            case 1 -> request(RequestKind.REMOVE_WORKLOAD).setWorkloadName(pick(NAMES));
            case 2 -> request(RequestKind.PUT_PLAN).setPlan(plan());
            default ->
                request(RequestKind.PUT_WORKLOAD)
                        .setWorkload(workload(pick(NAMES), oneIn(3) ? List.of("db") : List.of()));
        };
        world.send(edit.setSessionId(session));
        if (!oneIn(3)) {
            world.send(request(RequestKind.DEPLOY_SESSION).setSessionId(session));
        }
    }

    /** Mostly the current plan with some of it changed. */
    private Plan plan() {
        Map<String, Workload> current = Workloads.byName(world.observed.planned());
        List<Workload> workloads = new ArrayList<>();
        List<String> earlier = new ArrayList<>();
        for (String name : NAMES) {
            Workload kept = current.get(name);
            if (kept != null && earlier.containsAll(kept.getDependsOn()) && oneIn(2)) {
                Source source = kept.getArtifact().getSource();
                workloads.add(
                        oneIn(6) && source.getGit() == null
                                ? Workloads.withSource(kept, Workloads.editedTo(1 + random.nextInt(3), source))
                                : kept);
            } else if (oneIn(name.equals("migrate") && !operates ? 3 : 1) && !oneIn(5)) {
                workloads.add(workload(
                        name, earlier.stream().filter(other -> !oneIn(3)).toList()));
            } else {
                continue;
            }
            if (workloads.get(workloads.size() - 1).getJob().getSchedule() == null) {
                earlier.add(name);
            }
        }
        return new Plan(
                operates && oneIn(6)
                        ? workloads.stream()
                                .map(RandomUser::withTheDatabaseRenamed)
                                .toList()
                        : workloads,
                null);
    }

    private static Workload withTheDatabaseRenamed(Workload workload) {
        UnaryOperator<String> renamed = name -> name.equals("db") ? "store" : name;
        Workload copy = Workload.newBuilder(workload)
                .setName(renamed.apply(workload.getName()))
                .setDependsOn(
                        workload.getDependsOn().stream().map(renamed).sorted().toList())
                .setLinks(Map.of())
                .build();
        // A session may bring db back beside it, and no plan has a stable port twice.
        copy.getPorts().values().stream()
                .map(Port::getFront)
                .filter(front -> workload.getName().equals("db") && front != null && front.getStable() != null)
                .forEach(front -> front.setStable(front.getStable() + 500));
        copy.setRenamedFrom(
                workload.getName().equals("db") && !workload.getVolumes().isEmpty() ? "db" : null);
        copy.getJob().getMounts().forEach(mount -> mount.setWorkload("store"));
        return copy;
    }

    private void planTheUpkeep(Workload.Builder workload) {
        if (workload.getLifecycle() != Lifecycle.JOB) {
            workload.setHealth(HealthCheck.newBuilder()
                    .setRestartAfterMillis(3000L)
                    .setStartTimeoutMillis(20_000)
                    .build());
        } else if (!oneIn(3)) {
            Workloads.scheduled("*/15 * * * * *", pick(List.of(Overlap.SKIP, Overlap.ALLOW, Overlap.REPLACE)), workload)
                    .setEveryNode(false)
                    .setReplicas(1);
            if (oneIn(3)) {
                workload.setVolumes(Map.of("data", "/data"));
            }
            if (oneIn(3) && workload.getDependsOn().contains("db")) {
                Workloads.mounting("db", workload);
            }
        }
    }

    private Workload workload(String name, List<String> dependsOn) {
        int build = 1 + random.nextInt(3);
        Workload.Builder workload = name.equals("migrate")
                ? Workloads.job(name, build)
                : name.equals("db") && oneIn(2) ? Workloads.database(name, build) : Workloads.service(name, build);
        workload.setDependsOn(
                        dependsOn.stream().filter(other -> !other.equals(name)).toList())
                .setArtifact(Workloads.artifact(
                        oneIn(5) ? Workloads.latest() : Workloads.build(build), oneIn(2) ? "app" : null))
                .setEnv(oneIn(4) ? Map.of("MODE", "test") : Map.of())
                .setUpdate(new Update(
                        oneIn(3) ? (Integer) 2 : null,
                        oneIn(2) ? 0L : 2000L,
                        oneIn(3) ? 0L : 3000L,
                        30_000L,
                        null,
                        List.of(),
                        0,
                        0))
                .setStallTimeoutMillis(20_000);
        if (!name.equals("migrate") && oneIn(4)) {
            Workloads.onPort(8000 + random.nextInt(3), workload);
        }
        if (name.equals("db") && workload.build().getVolumes().isEmpty() && oneIn(3)) {
            workload.setType(WorkloadType.HEAT).setPorts(Map.of());
        }
        if (usesBriefings && workload.getType() != WorkloadType.HEAT) {
            addLinksOrAPoll(workload);
        }
        if (usesSecrets) {
            nameSecrets(workload);
        }
        if (oneIn(7)) {
            workload.setCommand(oneIn(2) ? Workloads.CRASH : Workloads.DIES);
        }
        switch (random.nextInt(8)) {
            case 0, 4 -> workload.setEveryNode(true);
            case 1 -> workload.setNode(pick(List.copyOf(world.nodes.keySet())));
            case 2, 3 -> workload.setReplicas(2 + random.nextInt(mostReplicas - 1));
            default -> workload.setReplicas(mostReplicas > 3 && oneIn(2) ? mostReplicas : 1);
        }
        if (operates) {
            planTheUpkeep(workload);
        }
        if (releases && workload.getLifecycle() != Lifecycle.JOB) {
            planTheRelease(workload);
        }
        return workload.build();
    }

    /** Only what a gateway would let through. */
    private void planTheRelease(Workload.Builder workload) {
        Update update = workload.getUpdate();
        if (workload.getType() != WorkloadType.HEAT && !oneIn(4)) {
            Workloads.behind(
                    7000
                            + 100 * world.cluster.worlds.indexOf(world)
                            + 10 * NAMES.indexOf(workload.getName())
                            + (oneIn(6) ? 1 : 0),
                    workload);
            workload.getPorts().get("http").getFront().setServedOn(oneIn(4) ? List.of("c") : List.of());
        }
        Workload planned = workload.build();
        long bake = oneIn(2) ? 0 : 5000;
        if (Volumes.of(planned).isEmpty() && Workloads.publishedPorts(planned).isEmpty() && oneIn(2)) {
            boolean judged = bake > 0 && Workloads.stablePort(planned) != null;
            update.setCanary(new Canary(
                    oneIn(4) ? null : (Integer) 1,
                    pick(List.of(List.of(), List.of(30), List.of(0, 100))),
                    !judged || oneIn(3),
                    judged ? bake : 0));
        }
        if (oneIn(3)) {
            update.setWaves(
                    List.of(new Wave(Map.of("site", "lab"), null, oneIn(2), bake), new Wave(Map.of(), 50, oneIn(2), 0L))
                            .subList(random.nextInt(2), 2));
        }
        update.setMaxFailedNodes(planned.getEveryNode() ? random.nextInt(3) : 0);
        if (oneIn(5)) {
            workload.setCommand(Workloads.FLAWED);
        }
    }

    private void addLinksOrAPoll(Workload.Builder workload) {
        boolean service = workload.getLifecycle() != Lifecycle.JOB;
        if (service && oneIn(4)) {
            workload.setArtifact(Workloads.polled());
        } else if (workload.getArtifact().getFollow() == null) {
            workload.setType(WorkloadType.CONTAINER)
                    .setLinks(NAMES.stream()
                            .filter(other -> oneIn(2))
                            .collect(Collectors.toMap(other -> other, other -> other)))
                    .setExpose(service && oneIn(2) ? List.of("5432/tcp") : List.of());
        }
    }

    private void nameSecrets(Workload.Builder workload) {
        if (oneIn(2)) {
            workload.setSecrets(Map.of("KEY", pick(SECRETS)));
        }
        if (oneIn(4)) {
            workload.setFiles(Map.of("app.conf", "key = ${secret:" + pick(SECRETS) + "}"));
        }
        if (oneIn(6)) {
            workload.getArtifact().setAuth(pick(SECRETS));
        }
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
