package dev.slipway.node.driver.container;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether containers run here, and with which settings. Installed programs prove little, so it runs the machine's own
 * shell in a container, with a network, in a storage that it then deletes.
 *
 * @param choice the settings that worked, or else the likeliest
 * @param failure why none worked, and what to do about it
 */
record SelfTest(Podman.Choice choice, Optional<String> failure) {

    /** The options of a container whose root is an empty folder. */
    static final List<String> WITH_THE_NODES_PROGRAMS = Stream.concat(
                    Stream.of("--cgroups=no-conmon", "--security-opt=label=disable"),
                    Stream.of("/usr", "/bin", "/lib", "/lib64")
                            .filter(system -> Files.isDirectory(Path.of(system)))
                            .map(system -> "--volume=" + system + ":" + system + ":ro"))
            .toList();

    private static final Logger log = LoggerFactory.getLogger(SelfTest.class);
    private static final Pattern RANDOM_NAME =
            Pattern.compile("\\p{XDigit}{64}|\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** @param store the folder of the Podman that the settings are for */
    static SelfTest run(Host host, Path store, ContainerSettings settings) throws InterruptedException {
        Optional<String> lack = host.lack();
        if (lack.isPresent()) {
            return skipped(host, store, lack.get());
        }
        clearEarlierTrials(host, store);
        List<String> complaints = new ArrayList<>();
        // vfs copies every layer, but works on file systems where overlay does not.
        for (String storageDriver : Podman.storageDriverIn(store).map(List::of).orElse(List.of("overlay", "vfs"))) {
            for (Podman.Choice choice : choices(host, storageDriver, settings)) {
                Optional<String> complaint = attempt(new Podman(host, store, choice).scratch());
                if (complaint.isEmpty()) {
                    return new SelfTest(choice, Optional.empty());
                }
                log.info("Podman does not work with {}: {}", choice, complaint.get());
                complaints.add(withoutRandomNames(complaint.get()));
            }
        }
        String advice =
                host.runtimes().contains("runc") ? "" : "; install runc, which works on more machines than crun";
        return skipped(
                host, store, "Podman could not run a container: " + complaints.get(complaints.size() - 1) + advice);
    }

    /** A pasta from before 2025 lacks an option, and so gives way to slirp4netns. */
    private static List<Podman.Choice> choices(Host host, String storageDriver, ContainerSettings settings) {
        List<Network.Provider> networks = settings.network() == null ? host.networks() : List.of(settings.network());
        return host.runtimes().stream()
                .flatMap(
                        runtime -> networks.stream().map(network -> new Podman.Choice(runtime, storageDriver, network)))
                .toList();
    }

    /** Containers from earlier must still be stopped and removed, for which any settings do. */
    static SelfTest skipped(Host host, Path store, String reason) {
        return new SelfTest(
                new Podman.Choice(
                        host.runtimes().stream().findFirst().orElse("runc"),
                        Podman.storageDriverIn(store).orElse("overlay"),
                        Network.Provider.SLIRP4NETNS),
                Optional.of(reason));
    }

    /** Each trial has a store and a container of its own. A reason that changes costs the node a whole heartbeat. */
    static String withoutRandomNames(String complaint) {
        return RANDOM_NAME.matcher(complaint).replaceAll("*");
    }

    /** A worker that was killed in one has left its store, and perhaps a mount and a pasta. */
    private static void clearEarlierTrials(Host host, Path store) throws InterruptedException {
        File[] left = store.resolveSibling("")
                .toFile()
                .listFiles((parent, name) -> name.matches("podman-\\p{XDigit}{8}-[\\p{XDigit}-]{27}"));
        for (File folder : requireNonNullElse(left, new File[0])) {
            var podman = new Podman(
                    host, folder.toPath(), skipped(host, folder.toPath(), "").choice());
            try {
                podman.attempt(List.of("rm", "--all", "--force"), Podman.TIMEOUT);
                networkOf(podman).remove();
                podman.erase();
            } catch (IOException e) {
                log.warn("Could not clear {}", folder, e);
            }
        }
    }

    private static Network networkOf(Podman trial) throws IOException {
        return new Network(trial, "trial", trial.onDisk("network"));
    }

    private static Optional<String> attempt(Podman podman) throws InterruptedException {
        try {
            Network network = networkOf(podman);
            try {
                List<String> arguments = new ArrayList<>(List.of(network.hooksOption(), "run", "--rm"));
                arguments.addAll(network.setUpClosed("trial"));
                arguments.addAll(WITH_THE_NODES_PROGRAMS);
                arguments.addAll(List.of(
                        "--rootfs",
                        Files.createDirectories(podman.onDisk("root")).toString(),
                        "/bin/sh",
                        "-c",
                        ":"));
                Podman.Result result = podman.attempt(arguments, Duration.ofSeconds(30));
                return result.code() == 0 ? Optional.empty() : Optional.of(result.complaint());
            } finally {
                network.remove();
                podman.erase();
            }
        } catch (IOException e) {
            return Optional.of(e.toString());
        }
    }
}
