package dev.slipway.node.driver.detached;

import dev.slipway.schemas.plan.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes control groups, of version 1 or 2, to hold a program's descendants together and to limit them. They are made
 * below the worker's own, so whatever limits the worker limits its workloads too.
 */
final class Cgroups {

    private static final Logger log = LoggerFactory.getLogger(Cgroups.class);
    private static final long PERIOD_MICROS = 100_000;

    /** Version 2 lets a group have processes or limited children, not both, so the worker moves into this child. */
    private static final String WORKER_LEAF = "worker";

    /** From a controller's name to the folder in which this worker may make groups that have it. */
    private final Map<String, Path> parents;

    private Cgroups(Map<String, Path> parents) {
        this.parents = parents;
    }

    static Cgroups none() {
        return new Cgroups(Map.of());
    }

    static Cgroups discover() {
        Map<String, Path> parents = new HashMap<>();
        try {
            List<String> mounts = Files.readAllLines(Path.of("/proc/self/mountinfo"));
            for (String membership : Files.readAllLines(Path.of("/proc/self/cgroup"))) {
                String[] fields = membership.split(":", 3);
                List<String> controllers = List.of(fields[1].split(","));
                Path own = locate(mounts, controllers.get(0), fields[2]).orElse(null);
                if (own == null || !Files.isWritable(own) || !Files.isWritable(own.resolve("cgroup.procs"))) {
                    continue;
                }
                if (fields[1].isEmpty()) {
                    delegate(own).forEach(parents::putIfAbsent);
                } else {
                    controllers.forEach(controller -> parents.put(controller, own));
                }
            }
        } catch (IOException e) {
            log.info("Control groups cannot be used: {}", e.toString());
        }
        return new Cgroups(parents);
    }

    /** Which of these limits this machine cannot hold a program to. */
    List<String> unenforced(Resources limits) {
        return wanted(limits).stream()
                .filter(controller -> !parents.containsKey(controller))
                .toList();
    }

    /** The groups that a program of this name gets. None, if the machine allows none. */
    List<Cgroup> plan(String name, Resources limits) {
        return Stream.concat(Stream.of("pids"), wanted(limits).stream())
                .map(parents::get)
                .filter(Objects::nonNull)
                .distinct()
                .map(parent -> new Cgroup(parent.resolve(name)))
                .toList();
    }

    void create(String name, Resources limits) throws IOException {
        for (Cgroup group : plan(name, limits)) {
            Files.createDirectories(group.folder());
        }
        Path memory = parents.get("memory");
        if (memory != null && limits.getMemoryBytes() > 0) {
            var group = new Cgroup(memory.resolve(name));
            group.set(group.isUnified() ? "memory.max" : "memory.limit_in_bytes", limits.getMemoryBytes());
            group.setIfPresent("memory.swap.max", 0);
            group.setIfPresent("memory.memsw.limit_in_bytes", limits.getMemoryBytes());
        }
        Path cpu = parents.get("cpu");
        if (cpu != null && limits.getCpuMillis() > 0) {
            var group = new Cgroup(cpu.resolve(name));
            // The kernel takes no quota below a millisecond.
            long quota = Math.max(1000, limits.getCpuMillis() * PERIOD_MICROS / 1000);
            if (group.isUnified()) {
                group.set("cpu.max", quota + " " + PERIOD_MICROS);
            } else {
                group.set("cpu.cfs_period_us", PERIOD_MICROS);
                group.set("cpu.cfs_quota_us", quota);
            }
        }
    }

    private static List<String> wanted(Resources limits) {
        List<String> controllers = new ArrayList<>();
        if (limits.getCpuMillis() > 0) {
            controllers.add("cpu");
        }
        if (limits.getMemoryBytes() > 0) {
            controllers.add("memory");
        }
        return controllers;
    }

    /** The folder of a group, given the lines of mountinfo. Version 2 goes by the empty controller. */
    private static Optional<Path> locate(List<String> mounts, String controller, String group) {
        for (String mount : mounts) {
            String[] fields = mount.split(" ");
            String[] system = mount.substring(mount.indexOf(" - ") + 3).split(" ");
            boolean matches = controller.isEmpty()
                    ? system[0].equals("cgroup2")
                    : system[0].equals("cgroup")
                            && List.of(system[2].split(",")).contains(controller);
            if (matches && Path.of(group).startsWith(fields[3])) {
                return Optional.of(Path.of(fields[4]).resolve(Path.of(fields[3]).relativize(Path.of(group))));
            }
        }
        return Optional.empty();
    }

    /** Version 2: any group holds descendants together, but limits need a group that the worker has to itself. */
    private static Map<String, Path> delegate(Path own) {
        Path parent = own.endsWith(WORKER_LEAF) ? Objects.requireNonNull(own.getParent()) : own;
        if (!Files.isWritable(parent)) {
            return Map.of("pids", own);
        }
        Map<String, Path> parents = new HashMap<>(Map.of("pids", parent));
        var group = new Cgroup(parent);
        try {
            List<String> offered = List.of(Files.readString(parent.resolve("cgroup.controllers"))
                    .strip()
                    .split(" "));
            long pid = ProcessHandle.current().pid();
            for (String controller :
                    Stream.of("cpu", "memory").filter(offered::contains).toList()) {
                if (group.ownMembers().equals(Set.of(pid))) {
                    new Cgroup(Files.createDirectories(parent.resolve(WORKER_LEAF))).set("cgroup.procs", pid);
                }
                // Only the root has no type, and only the root may have both processes and limited children.
                if (group.ownMembers().isEmpty() || !Files.exists(parent.resolve("cgroup.type"))) {
                    group.set("cgroup.subtree_control", "+" + controller);
                    parents.put(controller, parent);
                }
            }
        } catch (IOException e) {
            log.info("The control group {} cannot pass on its controllers: {}", parent, e.toString());
        }
        return parents;
    }
}
