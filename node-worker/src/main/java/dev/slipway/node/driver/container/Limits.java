package dev.slipway.node.driver.container;

import dev.slipway.schemas.plan.Resources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A workload's {@code resources} as options for Podman, as far as it has control groups for them. Thread-safe. */
final class Limits {

    /** The kernel takes no smaller share of a core. */
    private static final long LEAST_CPU_MILLIS = 10;

    private final Podman podman;
    private volatile @Nullable List<String> controllers;

    Limits(Podman podman) {
        this.podman = podman;
    }

    List<String> options(Resources resources) throws IOException, InterruptedException {
        List<String> options = new ArrayList<>();
        if (resources.getCpuMillis() > 0 && enforces("cpu")) {
            options.add("--cpus=" + Math.max(LEAST_CPU_MILLIS, resources.getCpuMillis()) / 1000.0);
        }
        if (resources.getMemoryBytes() > 0 && enforces("memory")) {
            options.add("--memory=" + resources.getMemoryBytes());
            options.add("--memory-swap=" + resources.getMemoryBytes());
        }
        return options;
    }

    /** Which of "cpu" and "memory" these ask for and this machine cannot enforce. */
    List<String> unenforced(Resources resources) throws IOException, InterruptedException {
        List<String> unenforced = new ArrayList<>();
        if (resources.getCpuMillis() > 0 && !enforces("cpu")) {
            unenforced.add("cpu");
        }
        if (resources.getMemoryBytes() > 0 && !enforces("memory")) {
            unenforced.add("memory");
        }
        return unenforced;
    }

    private boolean enforces(String controller) throws IOException, InterruptedException {
        List<String> known = controllers;
        if (known == null) {
            known = Pattern.compile("\\w+")
                    .matcher(podman.run("info", "--format={{.Host.CgroupControllers}}"))
                    .results()
                    .map(name -> name.group())
                    .toList();
            controllers = known;
        }
        return known.contains(controller);
    }
}
