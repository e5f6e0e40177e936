package dev.slipway.system.faults;

import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.Unchecked;
import dev.slipway.system.harness.Workload;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Uploads builds that differ in little, for the node that is slow enough to want deltas. */
final class Uploader extends Specialist {

    private final byte[] shared = new byte[3 * Builds.MIB];
    private int deltas;

    Uploader(Scene scene) {
        super(scene, "uploads");
        ThreadLocalRandom.current().nextBytes(shared);
    }

    @Override
    void act() {
        String release = nextRelease();
        byte[] build = Builds.zip(release, shared);
        String blob = "sha256:"
                + HexFormat.of()
                        .formatHex(Unchecked.get(() -> MessageDigest.getInstance("SHA-256"))
                                .digest(build));
        Reply upload = gateways.send("PUT", "/v1/blobs/" + blob, build);
        expect(Promise.NOTHING_BREAKS, "the class of the status of " + upload.text(), 2, upload.status() / 100);

        Workload web = scene.workloads()
                .service("web", release)
                .withArtifact("blob", blob)
                .with("node", scene.rig().machines().get(Rig.SLOW_WORKER).name());
        deploy(web).ifPresent(end -> {
            expectBuild(scene.workloads().running(environment, release), release);
            deltas += end.at("/instances/0/delta").isObject() ? 1 : 0;
        });
    }

    @Override
    Set<Promise> plantAFault() {
        act();
        instance().overwrite("release.properties", "release=another");
        expectBuild(List.of(instance()), lastRelease());
        return Set.of(Promise.AN_INSTANCE_GETS_WHAT_WAS_DEPLOYED);
    }

    @Override
    String summary() {
        return super.summary() + " (" + deltas + " deltas)";
    }
}
