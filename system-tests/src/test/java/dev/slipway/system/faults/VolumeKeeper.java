package dev.slipway.system.faults;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Replaces a service whose every release adds a line to its volume, and finds all earlier lines there. */
final class VolumeKeeper extends Specialist {

    /** The disk may be full. */
    private static final String SIGN = "until echo $RELEASE >>\"$VOLUME_DATA/releases\"; do sleep 1; done; ";

    private final Set<String> seen = new HashSet<>();

    VolumeKeeper(Scene scene) {
        super(scene, "volumes");
    }

    @Override
    void act() {
        String release = nextRelease();
        if (deploy(scene.workloads().service("db", release, SIGN).with("volumes", Map.of("data", "data")))
                .isEmpty()) {
            return;
        }
        for (Workloads.Running db : scene.workloads().running(environment, release)) {
            db.variable("VOLUME_DATA").ifPresent(volume -> {
                List<String> lines =
                        db.read(volume + "/releases").orElse("").lines().toList();
                if (db.process().isAlive()) {
                    List<String> missing = new ArrayList<>(seen);
                    missing.removeAll(lines);
                    expect(Promise.A_VOLUME_KEEPS_ITS_CONTENTS, "what is missing", List.of(), missing);
                    seen.addAll(lines);
                }
            });
        }
    }

    @Override
    Set<Promise> plantAFault() {
        act();
        instance().overwrite(instance().variable("VOLUME_DATA").orElseThrow() + "/releases", "");
        act();
        return Set.of(Promise.A_VOLUME_KEEPS_ITS_CONTENTS);
    }
}
