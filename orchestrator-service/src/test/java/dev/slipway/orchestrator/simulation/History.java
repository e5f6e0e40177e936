package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** One seed's story: requests and faults in any order, then calm, then a look at what is left. */
final class History {

    private static final int REQUESTS = 7;

    /** The first environment. */
    final World world;

    private final Random random;
    private final Map<World, RandomUser> users = new LinkedHashMap<>();

    /** Whether some nodes cannot use the addresses of others. */
    private final boolean scattered;

    /** Whether plans have stable ports, canaries and waves. */
    private final boolean releases;

    /** Whether someone scales, runs commands and copies volumes, and plans have schedules. */
    private final boolean operates;

    /** Whether that someone also cancels copies, which are otherwise too short to be met by a cancel. */
    private final boolean impatient;

    /** Steps between two requests grow with the work that one makes. */
    private final int mostSteps;

    private final List<StageEvent> stragglers = new ArrayList<>();

    /** Most are small, since faults then meet more often. One in eight has two environments. */
    History(long seed) {
        this(seed, cluster -> {});
    }

    /** @param tampering is done before anything happens */
    History(long seed, Consumer<Cluster> tampering) {
        world = new World(seed);
        world.state.numberValues();
        world.cluster.looksAhead = seed % 3 == 1;
        tampering.accept(world.cluster);
        random = world.random;
        scattered = seed % 2 == 1;
        releases = seed % 5 == 3;
        operates = seed % 5 == 2 || seed % 20 == 3;
        impatient = seed % 20 == 17;
        int size = random.nextInt(500);
        int nodes = size < 470 ? 3 : size < 499 ? 5 : 9;
        int mostReplicas = size < 470 ? 3 : size < 499 ? 6 : 24;
        mostSteps = 30 * mostReplicas;
        if (random.nextInt(8) == 0) {
            new World(world.cluster, "blog");
        }
        for (int i = 0; i < nodes; i++) {
            String id = Character.toString('a' + i);
            world.join(
                                    id,
                                    releases && i == 0 ? Map.of("site", "lab") : Map.of(),
                                    scattered ? somewhere(id) : NodeLocations.reachable(id))
                            .oldWorker =
                    random.nextInt(6) == 0;
        }
        world.cluster.worlds.forEach(
                each -> users.put(each, new RandomUser(each, mostReplicas, seed % 7 == 2, releases, operates)));
    }

    void run() {
        live(REQUESTS);
        if (users.size() == 1 && random.nextInt(4) == 0) {
            deleteAndWait();
        }
        if (random.nextInt(3) == 0) {
            users.values().forEach(RandomUser::deploySomethingSound);
            world.runFor(Duration.ofSeconds(10));
            users.keySet().forEach(World::checkAtRest);
        }
    }

    private World anyWorld() {
        return world.cluster.worlds.get(random.nextInt(users.size()));
    }

    /** A node may miss the deletion and the fortnight after it, and return to an environment that has been made again. */
    private void deleteAndWait() {
        if (random.nextBoolean()) {
            world.declare("a", NodeState.LOST, true);
        }
        DeploymentStatus deletion = world.carryOut(
                World.request(RequestKind.DELETE).setAbandon(true).setPurge(random.nextBoolean()));
        if (deletion.getState() == DeploymentState.SUCCEEDED) {
            world.letAFortnightPass();
            live(REQUESTS / 2);
        }
    }

    private void live(int requests) {
        for (int i = 0; i < requests * users.size(); i++) {
            RandomUser user = users.get(anyWorld());
            if (random.nextBoolean()) {
                user.changeASecret();
            }
            if (random.nextInt(12) == 0) {
                world.declare("b", NodeState.LOST, false);
            }
            user.act();
            for (int steps = random.nextInt(3) == 0 ? random.nextInt(10) : random.nextInt(mostSteps);
                    steps > 0;
                    steps--) {
                step(anyWorld());
            }
        }
        heal();
        users.keySet().forEach(World::checkAtRest);
    }

    private void step(World world) {
        if (releases && random.nextInt(12) == 0) {
            users.get(world).watchARelease();
        }
        if (operates && random.nextInt(25) == 0) {
            new RandomOperator(world).act();
        }
        if (impatient && random.nextInt(40) == 0) {
            new RandomOperator(world).cancelACopy();
        }
        int dice = random.nextInt(100);
        if (dice < 2) {
            misfortune(world);
        } else if (dice < 5 && !stragglers.isEmpty()) {
            world.deliver(stragglers.remove(random.nextInt(stragglers.size())));
        } else if (dice < 12) {
            world.skip(Duration.ZERO);
        } else if (dice < 55 && !world.inFlight.isEmpty()) {
            carry(world.inFlight.poll());
        } else if (!world.moveNode() && world.inFlight.isEmpty()) {
            world.skip(Duration.ofMillis(random.nextInt(4000)));
        }
    }

    /** An event may be lost, come late, come twice, or just arrive. */
    private void carry(StageEvent event) {
        int dice = random.nextInt(100);
        if (dice >= 4 && dice < 16) {
            stragglers.add(event);
        }
        if (dice >= 10) {
            world.deliver(event);
        }
    }

    private void misfortune(World world) {
        List<SimulatedNode> nodes = List.copyOf(world.nodes.values());
        SimulatedNode node = nodes.get(random.nextInt(nodes.size()));
        switch (random.nextInt(27)) {
            case 0 -> world.declare(node.id, NodeState.LOST, false);
            case 1 -> world.declare(node.id, NodeState.LOST, true);
            case 2 -> world.declare(node.id, NodeState.DRAINING, false);
            case 3, 4 -> world.declare(node.id, NodeState.ONLINE, false);
            case 5 -> node.away = true;
            case 6 -> node.restartWorker();
            case 7 -> node.full = !node.full;
            case 8 -> node.failingStarts++;
            case 9 -> node.processes().stream().findFirst().ifPresent(node::crash);
            case 10 -> world.restartOrchestrator(Duration.ofSeconds(random.nextInt(300)));
            case 12 -> node.foreignPort = 8000 + random.nextInt(3);
            case 11 -> world.skip(Duration.ofSeconds(random.nextInt(70)));
            case 14, 15 -> loseVolume(node);
            case 16 -> node.remount();
            case 17 -> replace(node);
            case 19, 20 -> world.reportTrials(node.id, random.nextInt(3) == 0);
            case 24 -> node.processes().stream().findFirst().ifPresent(node::sicken);
            case 25, 26 ->
                world.nodes
                        .values()
                        .forEach(each -> each.slowDigest = each.slowDigest == null ? Workloads.digest(2) : null);
            case 21 -> relocate(node);
            case 22 -> users.get(world).changeASecret();
            case 23 ->
                world.amend(
                        node.id,
                        facts -> facts.setSecretFiles(random.nextBoolean() ? List.of() : List.of("shop/token")));
            default -> world.latestBuild++;
        }
    }

    /** Hosts repeat from machine to machine and from site to site, as they do in the field. */
    private Whereabouts somewhere(String id) {
        String privateHost = "10.0.0." + (1 + random.nextInt(2));
        return switch (random.nextInt(10)) {
            case 0, 1, 2 -> NodeLocations.loopback("home");
            case 3 -> NodeLocations.loopback(id);
            case 4, 5 -> new Whereabouts(privateHost, id, "shop", true);
            case 6 -> NodeLocations.behindNat(privateHost, "site-" + id);
            case 7 -> NodeLocations.linked(id);
            case 8 -> NodeLocations.reachable(id);
            default -> null;
        };
    }

    private void relocate(SimulatedNode node) {
        if (scattered) {
            world.relocate(node.id, somewhere(node.id));
        }
    }

    private void loseVolume(SimulatedNode node) {
        node.volumes.stream().findFirst().ifPresent(node::unmount);
        if (random.nextBoolean()) {
            node.processes().forEach(node::crash);
        }
    }

    /** It is lost and forgotten. Then one with its name joins, with its disk unless that was abandoned. */
    private void replace(SimulatedNode node) {
        boolean abandon = random.nextBoolean();
        List<SimulatedNode> before = world.cluster.slicesOf(node.id);
        world.declare(node.id, NodeState.LOST, true);
        world.forget(node.id, abandon);
        world.skip(Duration.ofSeconds(random.nextInt(30)));
        world.join(node.id, Map.of());
        for (int i = 0; i < before.size() && !abandon; i++) {
            before.get(i).remount();
            world.cluster.slicesOf(node.id).get(i).volumes.addAll(before.get(i).volumes);
        }
    }

    private void heal() {
        for (String id : world.nodes.keySet()) {
            for (SimulatedNode node : world.cluster.slicesOf(id)) {
                node.full = false;
                node.remount();
                node.foreignPort = 0;
                node.failingStarts = 0;
                node.runsHang = false;
                node.slowDigest = null;
                node.proxy.busy = false;
                node.proxy.report();
                node.processes().stream().filter(work -> work.unhealthy).forEach(node::crash);
            }
            world.reportTrials(id, true);
            world.declare(id, NodeState.ONLINE, false);
        }
        users.values().forEach(RandomUser::unlock);
        endAllDeployments();
        world.runFor(Duration.ofSeconds(70));
        // What has failed is tried again after a minute, and its dependents after that.
        if (users.keySet().stream()
                .anyMatch(each -> each.observed.view != null
                        && each.observed.environment().getInstances().stream()
                                .anyMatch(instance -> instance.getStage() == Stage.FAILED))) {
            world.runFor(Duration.ofMinutes(2));
        }
        // A poll may have begun another.
        endAllDeployments();
        stragglers.forEach(event -> world.deliver(event));
    }

    private void endAllDeployments() {
        world.runUntil(() -> {
            users.values().forEach(RandomUser::approveAll);
            return users.keySet().stream()
                    .flatMap(each -> each.observed.deployments.values().stream())
                    .allMatch(deployment -> deployment.getFinishedAt() != null);
        });
    }
}
