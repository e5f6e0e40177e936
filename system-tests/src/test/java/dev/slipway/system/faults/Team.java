package dev.slipway.system.faults;

import dev.slipway.system.faults.rig.Machine;
import dev.slipway.system.harness.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The users of a scene. */
final class Team {

    private final Scene scene;
    private final List<Specialist> specialists;
    private final List<User> users = new ArrayList<>();

    Team(Scene scene, int size, List<Specialist> specialists, Random dice) {
        this.specialists = specialists;
        this.scene = scene;
        List<Machine> machines = scene.rig().machines();
        for (String environment : Scene.ENVIRONMENTS) {
            String home = machines.get(users.size() % machines.size()).name();
            users.add(new User(environment, Optional.of(home), scene, dice.nextLong()));
        }
        while (users.size() < size) {
            users.add(new User("preview-" + users.size(), Optional.empty(), scene, dice.nextLong()));
        }
    }

    void eachDeploysSuccessfully() {
        var crew = new Crew();
        users.forEach(user -> crew.add(user::deploySuccessfully));
        crew.await();
    }

    /** They keep working until the trouble returns, and the cluster then comes to rest. The trouble is told if they have failed. */
    void workThrough(Consumer<BooleanSupplier> trouble) {
        try {
            specialists.forEach(Specialist::prepare);
            work(trouble);
            comeToRest();
        } finally {
            specialists.forEach(Specialist::leave);
        }
    }

    private void work(Consumer<BooleanSupplier> trouble) {
        var crew = new Crew();
        users.forEach(user -> crew.keep(user::act));
        specialists.forEach(specialist -> crew.keep(() -> {
            specialist.act();
            Naps.take(Duration.ofSeconds(1));
        }));
        for (int gateway = 0; gateway < scene.gateways().count(); gateway++) {
            crew.keep(audit(gateway));
        }
        crew.add(() -> {
            trouble.accept(crew::isDismissed);
            crew.dismiss();
        });
        crew.await();
    }

    /** Asks one gateway for the newest ID, which it may not have heard of, and for an old one, which it may have lost. */
    private Runnable audit(int gateway) {
        return () -> {
            List<String> ids = scene.history().accepted();
            scene.gateways().look(gateway, ids.get(ids.size() - 1), "");
            scene.gateways().look(gateway, ids.get(ThreadLocalRandom.current().nextInt(ids.size())), "");
            Naps.take(Duration.ofMillis(400));
        };
    }

    /** Nodes that were lost clean up and catch up by themselves. If they do not, the checker says what is amiss. */
    private void comeToRest() {
        Patience.await("every worker is online").until(scene::allNodesAreOnline);
        specialists.forEach(Specialist::finish);
        long deadline = System.nanoTime() + Patience.LIMIT.toNanos();
        while (!new Census(scene).differences().isEmpty() && System.nanoTime() - deadline < 0) {
            Naps.take(Duration.ofSeconds(1));
        }
        for (String id : scene.history().accepted()) {
            for (int gateway = 0; gateway < scene.gateways().count(); gateway++) {
                scene.gateways().look(gateway, id, "");
            }
        }
    }
}
