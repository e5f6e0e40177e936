package dev.slipway.system.faults;

import dev.slipway.system.harness.Workload;
import java.util.Map;

/** Changes a secret and at once deploys with it, perhaps through another gateway. */
final class SecretKeeper extends Specialist {

    SecretKeeper(Scene scene) {
        super(scene, "secrets");
    }

    @Override
    void act() {
        String release = nextRelease();
        String value = "the-password-of-" + release;
        expect(
                Promise.NOTHING_BREAKS,
                "a secret's status",
                2,
                gateways.send("PUT", path + "/secrets/password", value).status() / 100);

        Workload web = scene.workloads()
                .service("web", release)
                .with("replicas", scene.rig().machines().size())
                .with("secrets", Map.of("PASSWORD", "password"));
        if (deploy(web).isPresent()) {
            scene.workloads().running(environment, release).stream()
                    .flatMap(running -> running.variable("PASSWORD").stream())
                    .forEach(found -> expect(Promise.AN_INSTANCE_GETS_WHAT_WAS_DEPLOYED, "the secret", value, found));
        }
    }
}
