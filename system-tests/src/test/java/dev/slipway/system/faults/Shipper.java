package dev.slipway.system.faults;

import dev.slipway.system.harness.Registry;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Unchecked;
import dev.slipway.system.harness.Workload;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Replaces a container with each new image from a registry that wants a login. Every start signs the container's volume. */
final class Shipper extends Specialist {

    private static final String SIGN_AND_SLEEP = "echo $SLIPWAY_GENERATION >>/data/starts; exec sleep 86400";

    private Registry registry;

    Shipper(Scene scene) {
        super(scene, "containers");
    }

    @Override
    void prepare() {
        Tools.require(Registry.isInstalled(), "install docker-registry and busybox-static");
        registry = Unchecked.get(Registry::new);
        gateways.send("PUT", path + "/secrets/hub", Registry.LOGIN);
        deploySuccessfully(web(nextRelease()));
    }

    @Override
    void act() {
        String release = nextRelease();
        deploy(web(release)).ifPresent(end -> inspect(release));
        // So that most faults meet one that runs, and not all one that is being replaced.
        Naps.take(Duration.ofSeconds(5));
    }

    /** The census then finds whatever is left. */
    @Override
    void finish() {
        deploySuccessfully(web(nextRelease()));
        gateways.expectSuccess(gateways.submit("DELETE", path + "?purge=true", "", false));
    }

    @Override
    void leave() {
        if (registry != null) {
            Unchecked.get(() -> {
                registry.close();
                return null;
            });
        }
    }

    private Workload web(String release) {
        String image = Unchecked.get(() -> registry.push(release, release, 0)).name();
        return scene.workloads()
                .container("web", release, Map.of("image", image, "auth", "hub"), SIGN_AND_SLEEP)
                .with("node", scene.rig().containerHost().orElseThrow().name())
                .with("volumes", Map.of("data", "/data"));
    }

    private void inspect(String release) {
        Optional<Workloads.Running> container =
                scene.workloads().running(environment, release).stream().findFirst();
        expect(
                Promise.AN_INSTANCE_GETS_WHAT_WAS_DEPLOYED,
                "the image",
                Optional.of(release),
                container.flatMap(running -> running.read("/www/index.html")));
        container.ifPresent(running -> {
            String generation = Long.toString(running.instance().generation());
            List<String> starts =
                    running.read("/data/starts").orElse("").lines().toList();
            expect(
                    Promise.NO_HEALTHY_WORKLOAD_IS_RESTARTED,
                    "the starts of this one",
                    1,
                    Collections.frequency(starts, generation));
            expect(
                    Promise.NO_HEALTHY_WORKLOAD_IS_RESTARTED,
                    "the starts",
                    starts.stream().distinct().toList(),
                    starts);
        });
    }
}
