package dev.slipway.node.driver.container;

import dev.slipway.node.driver.detached.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What Podman's settings depend on: who the worker is, what it may do, and what is installed. */
final class Host {

    private static final String SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
    private static final long HIGHEST_LIMIT = 1 << 20;

    private final Map<String, String> environment;
    private final String searchPath;
    private final int uid;

    Host(Map<String, String> environment, String searchPath, int uid) {
        this.environment = environment;
        this.searchPath = searchPath;
        this.uid = uid;
    }

    static Host discover() throws IOException {
        Path self = Path.of("/proc/self");
        String path = System.getenv("PATH");
        return new Host(
                System.getenv(),
                path == null ? SYSTEM_PATH : path + ":" + SYSTEM_PATH,
                Files.exists(self) ? (Integer) Files.getAttribute(self, "unix:uid") : -1);
    }

    boolean isRoot() {
        return uid == 0;
    }

    Optional<Path> program(String name) {
        return Launcher.find(name, searchPath, Path.of("/"));
    }

    /** Those that are installed. runc comes first, because it copes with more layouts of control groups. */
    List<String> runtimes() {
        return Stream.of("runc", "crun")
                .filter(name -> program(name).isPresent())
                .toList();
    }

    /** Those that are installed. */
    List<Network.Provider> networks() {
        return Stream.of(Network.Provider.values())
                .filter(provider -> program(provider.program()).isPresent())
                .toList();
    }

    /** What this machine plainly lacks, and how to get it. */
    Optional<String> lack() {
        List<String> packages = new ArrayList<>();
        if (program("podman").isEmpty()) {
            packages.add("podman");
        }
        if (networks().isEmpty()) {
            packages.add("passt or slirp4netns");
        }
        if (runtimes().isEmpty()) {
            packages.add("runc");
        }
        if (program(Firewall.PROGRAM).isEmpty()) {
            packages.add("iptables");
        }
        if (!isRoot() && program("newuidmap").isEmpty()) {
            packages.add("uidmap");
        }
        if (!packages.isEmpty()) {
            return Optional.of("programs are missing: install " + String.join(", ", packages));
        }
        if (!Files.isWritable(Path.of("/dev/net/tun"))) {
            return Optional.of(
                    "a container's network needs /dev/net/tun: load the tun module and let the worker's user open it");
        }
        if (!Files.isWritable(memoryFolder())) {
            return Optional.of("Podman needs to write to " + memoryFolder()
                    + (isRoot() ? "" : ": run 'loginctl enable-linger' as the worker's user"));
        }
        return Optional.empty();
    }

    /** A folder that is kept in memory, and so is empty after a reboot. */
    Path memoryFolder() {
        return Path.of(isRoot() ? "/run" : environment.getOrDefault("XDG_RUNTIME_DIR", "/run/user/" + uid));
    }

    /** Where systemd runs, it owns the control groups, and only it can give some to a user. */
    String cgroupManager() {
        boolean systemd = Files.isDirectory(Path.of("/run/systemd/system"))
                && (isRoot() || Files.exists(memoryFolder().resolve("bus")));
        return systemd ? "systemd" : "cgroupfs";
    }

    /** The worker's own hard limits, since Podman's defaults are refused where they cannot be raised. */
    List<String> ulimits() throws IOException {
        String limits = Files.readString(Path.of("/proc/self/limits"));
        // Podman lowers its own limit on processes to this, and could not raise it again for a container.
        long pids = Long.parseLong(
                Files.readAllLines(Path.of("/proc/sys/kernel/pid_max")).get(0));
        return List.of(
                ulimit("nofile", "open files", limits, HIGHEST_LIMIT),
                ulimit("nproc", "processes", limits, Math.min(pids, HIGHEST_LIMIT)));
    }

    /** All that Podman gets of the worker's variables. */
    Map<String, String> variables() {
        Map<String, String> variables = new TreeMap<>(Map.of("PATH", searchPath));
        variables.put("HOME", environment.getOrDefault("HOME", System.getProperty("user.home")));
        if (!isRoot()) {
            variables.put("XDG_RUNTIME_DIR", memoryFolder().toString());
            variables.put(
                    "DBUS_SESSION_BUS_ADDRESS", "unix:path=" + memoryFolder().resolve("bus"));
        }
        return variables;
    }

    private static String ulimit(String name, String title, String limits, long most) {
        Matcher row = Pattern.compile("Max " + title + " +\\w+ +(\\d{1,18})").matcher(limits);
        long limit = row.find() ? Math.min(Long.parseLong(row.group(1)), most) : most;
        return name + "=" + limit + ":" + limit;
    }
}
