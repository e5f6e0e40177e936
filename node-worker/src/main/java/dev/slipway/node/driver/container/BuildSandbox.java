package dev.slipway.node.driver.container;

import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Sandboxes;
import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.container.oci.Image;
import dev.slipway.node.driver.container.oci.Registries;
import dev.slipway.node.driver.detached.Command;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One build in a Podman of its own. */
record BuildSandbox(Podman podman, Sandboxes.Job job, Launcher launcher, Registries registries) {

    /** Whatever the image says, since the build runs as root and its cache is mounted below it. */
    private static final String HOME = "/root";

    private static final String RESULT = "localhost/result";
    private static final Duration LONGEST_COPY = Duration.ofHours(2);

    /** Podman itself is in the sandbox's network, since it is what fetches the URL of an {@code ADD}. */
    private static final String WITH_RESOLVER =
            "[ ! -e /etc/resolv.conf ] || mount --bind \"$0\" /etc/resolv.conf; exec \"$@\"";

    Optional<Exit> run(String image, List<String> command, Path checkout, Map<String, Path> caches)
            throws StepFailure, IOException, InterruptedException {
        String local = load(image, false);
        List<String> options = new ArrayList<>(Container.ALWAYS);
        options.addAll(container().network().setUpClosed("build"));
        options.addAll(Init.options(podman.host(), command));
        options.addAll(List.of(
                "--user=0:0",
                "--workdir=" + checkout,
                "--volume=" + checkout + ":" + checkout + ":z",
                "--entrypoint=" + Podman.JSON.writeValueAsString(command)));
        caches.forEach(
                (path, folder) -> options.add("--volume=" + folder + ":" + path.replaceFirst("^~", HOME) + ":z"));
        Map<String, String> variables = new TreeMap<>(Map.of("HOME", HOME));
        variables.putAll(job.env());
        variables.putAll(job.secrets());
        container().create(options, local, variables, job.secrets().keySet());
        job.preparation().enter(Stage.BUILDING, "Building in " + image, null);
        return watch(container().attachment());
    }

    Optional<Exit> buildImage(Path context, Path dockerfile, @Nullable String target, Path result)
            throws StepFailure, IOException, InterruptedException {
        boolean confined = !job.trusted() && OlderPodman.is(podman.run("version", "--format={{.Client.Version}}"));
        var parsed = new Dockerfile(dockerfile, job.env());
        String text = parsed.localised(target, image -> load(image, confined));
        Path localised = Files.writeString(podman.onDisk("Containerfile"), confined ? OlderPodman.confine(text) : text);
        List<String> build = new ArrayList<>(List.of(
                "build",
                "--file=" + localised,
                "--tag=" + RESULT,
                "--format=docker",
                "--layers",
                "--pull=never",
                "--force-rm",
                "--network=host",
                "--http-proxy=false",
                Firewall.NO_RAW_SOCKETS,
                "--signature-policy=" + podman.inMemory(Podman.OWN_IMAGES_ONLY)));
        Optional.ofNullable(target).ifPresent(stage -> build.add("--target=" + stage));
        Path ignored = dockerfile.resolveSibling(dockerfile.getFileName() + ".dockerignore");
        if (Files.isRegularFile(ignored, LinkOption.NOFOLLOW_LINKS)) {
            build.add("--ignorefile=" + ignored);
        }
        if (parsed.mountsSources()) {
            // Podman would reuse such a step's layer whatever has become of the files.
            build.add("--no-cache");
        }
        job.env().forEach((name, value) -> build.add("--build-arg=" + name + "=" + value));
        for (Map.Entry<String, String> secret : job.secrets().entrySet()) {
            build.add("--secret=id=" + secret.getKey() + ",src="
                    + new SecretFiles(job.workspace()).write(secret.getValue()));
        }
        build.add(context.toString());
        List<String> entering = List.of(
                "nsenter",
                "--net=/proc/" + holdANetwork() + "/ns/net",
                "unshare",
                "--mount",
                "/bin/sh",
                "-ec",
                WITH_RESOLVER,
                container().network().resolverFile().toString());
        job.preparation().enter(Stage.BUILDING, "Building the image", null);
        Optional<Exit> exit =
                watch(podman.programBelow(entering, job.workspace().folder(), build));
        if (exit.filter(Exit::succeeded).isPresent()) {
            job.preparation().enter(Stage.BUILDING, "Packing the image", null);
            podman.attempt(
                            List.of(
                                    "push",
                                    "--quiet",
                                    "--compress",
                                    "--signature-policy=" + podman.inMemory(Podman.OWN_IMAGES_ONLY),
                                    RESULT,
                                    "dir:" + result),
                            LONGEST_COPY)
                    .orThrow("packing the image");
        }
        return exit;
    }

    /** Leaves nothing but the images and layers in the Podman's folder. */
    static void clear(Podman podman, Workspace workspace) throws IOException, InterruptedException {
        var own = new Container(podman, workspace);
        endStepsIn(own, podman);
        own.remove();
        // A build that was killed leaves its working containers.
        List<String> left =
                podman.run("ps", "--all", "--external", "--quiet").lines().toList();
        if (!left.isEmpty()) {
            podman.attempt(
                    Stream.concat(Stream.of("rm", "--force"), left.stream()).toList(), Podman.TIMEOUT);
        }
        podman.rest();
        new SecretFiles(workspace).remove();
    }

    /** Without control groups, a step can outlive a Podman that was killed. It is known by the network that it shares. */
    private static void endStepsIn(Container holder, Podman podman) throws IOException, InterruptedException {
        String pid = podman.attempt(
                        List.of("container", "inspect", "--format={{.State.Pid}}", holder.name()), Podman.TIMEOUT)
                .output()
                .strip();
        Optional<Path> network =
                networkOf(pid).filter(found -> !networkOf("self").equals(Optional.of(found)));
        long deadline = System.nanoTime() + Podman.TIMEOUT.toNanos();
        for (boolean left = network.isPresent(); left && deadline - System.nanoTime() > 0; Thread.sleep(10)) {
            List<ProcessHandle> steps = ProcessHandle.allProcesses()
                    .filter(process -> !pid.equals(Long.toString(process.pid()))
                            && networkOf(Long.toString(process.pid())).equals(network))
                    .toList();
            steps.forEach(ProcessHandle::destroyForcibly);
            left = !steps.isEmpty();
        }
    }

    private static Optional<Path> networkOf(String process) {
        try {
            return Optional.of(Files.readSymbolicLink(Path.of("/proc", process, "ns/net")));
        } catch (IOException goneOrAnotherUsers) {
            return Optional.empty();
        }
    }

    /** Sets a container up behind its firewall and never starts it. Returns its waiting process. */
    private long holdANetwork() throws StepFailure, IOException, InterruptedException {
        Container holder = container();
        List<String> options = new ArrayList<>(holder.network().setUpClosed("build"));
        options.addAll(SelfTest.WITH_THE_NODES_PROGRAMS);
        options.addAll(List.of("--entrypoint=/bin/sh", "--rootfs"));
        holder.create(options, Files.createDirectories(podman.onDisk("root")).toString(), Map.of(), Set.of());
        podman.run(holder.network().hooksOption(), "init", holder.name());
        return Long.parseLong(podman.run("container", "inspect", "--format={{.State.Pid}}", holder.name())
                .strip());
    }

    private String load(String reference, boolean confined) throws StepFailure, IOException, InterruptedException {
        try (Image image = registries.pullBase(reference, job.stallTimeout(), job.preparation())) {
            if (confined) {
                OlderPodman.requireNoTriggers(image.configFile(), reference);
            }
            Path layout = podman.onDisk("layout");
            DataFolder.deleteTree(layout);
            image.layOut(layout);
            ImageStore.requireLoaded(ImageStore.pull(podman, layout));
            String name = "localhost/base:" + image.id();
            podman.run("tag", image.id(), name);
            return name;
        }
    }

    private Optional<Exit> watch(Program program) throws StepFailure, IOException, InterruptedException {
        return new Command(launcher, job.workspace(), program.environment(), job.stallTimeout())
                .run(program.command(), program.workingFolder(), () -> 0);
    }

    private Container container() {
        return new Container(podman, job.workspace());
    }
}
