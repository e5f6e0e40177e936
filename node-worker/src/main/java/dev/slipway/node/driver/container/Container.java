package dev.slipway.node.driver.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.BriefRun;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.plan.VariableNames;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Podman's container for one generation, which need not exist. Each start makes a new one.
 *
 * <p>Secrets become Podman's own secrets, which it keeps out of its database. It does write them into the runtime's
 * {@code config.json}, so that file is made a link into memory first.
 */
record Container(Podman podman, Workspace workspace) {

    /** Podman does nothing by itself, and its helpers stay among the launcher's processes, where a stop finds them. */
    static final List<String> ALWAYS = List.of(
            "--pull=never", "--no-healthcheck", "--image-volume=ignore", "--sdnotify=ignore", "--cgroups=no-conmon");

    /** Podman reads a file of variables line by line, and takes no line above 64 KiB. */
    private static final Pattern FITS_A_LINE = Pattern.compile("[^\\n\\r]{0,8192}");

    String name() {
        return "slipway." + workspace.id();
    }

    /** @param secretNames the variables whose values must reach no disk */
    void create(List<String> options, String image, Map<String, String> variables, Set<String> secretNames)
            throws StepFailure, IOException, InterruptedException {
        forgetSecrets();
        Files.deleteIfExists(pidFile());
        Files.deleteIfExists(outOfMemoryMark());
        List<String> arguments =
                new ArrayList<>(List.of("create", "--replace", "--name=" + name(), "--pidfile=" + pidFile()));
        arguments.addAll(options);
        arguments.addAll(pass(variables, secretNames));
        arguments.add(image);
        Podman.Result created = podman.attempt(arguments, Podman.TIMEOUT);
        if (created.code() != 0) {
            throw new StepFailure(
                    ErrorCode.START_FAILED, "Podman could not create the container: " + created.complaint());
        }
        if (Files.exists(vault())) {
            Path bundle = Path.of(podman.run("container", "inspect", "--format={{.StaticDir}}", name())
                    .strip());
            Files.createSymbolicLink(bundle.resolve("config.json"), vault().resolve("config.json"));
        }
    }

    /** Starts it behind its firewall, copies what it prints, and ends with its exit code. */
    Program attachment() throws IOException {
        return podman.program(
                workspace.folder(), network().hooksOption(), "start", "--attach", "--sig-proxy=false", name());
    }

    /** A command as it runs in the container. */
    Program exec(List<String> options, List<String> command) throws IOException {
        return podman.program(
                Path.of("/"),
                Stream.of(List.of("exec", "--env=" + BriefRun.MARK), options, List.of(name()), command)
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }

    /** Before its start. What is made belongs to the image's user. */
    void unpack(Path tar, String folder) throws IOException, InterruptedException {
        podman.feed(tar, "cp", "-", name() + ":" + folder);
    }

    Network network() {
        return new Network(podman, name(), workspace.folder().resolve("network"));
    }

    VolumeSeeds seeds() {
        return new VolumeSeeds(podman, name());
    }

    /** Empty until the runtime has got as far as the container's first process. */
    OptionalLong pid() throws IOException {
        String pid = Files.exists(pidFile()) ? Files.readString(pidFile()).strip() : "";
        return pid.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(pid));
    }

    boolean ranOutOfMemory() throws IOException, InterruptedException {
        return Files.exists(outOfMemoryMark())
                || podman.run("container", "inspect", "--format={{.State.OOMKilled}}", name())
                        .strip()
                        .equals("true");
    }

    /** Sends the image's stop signal, and kills after the grace. A failure is left for {@link #remove} to find. */
    void stop(Duration grace) throws IOException, InterruptedException {
        podman.attempt(
                List.of("stop", "--ignore", "--time=" + grace.plusMillis(999).toSeconds(), name()),
                grace.plus(Podman.TIMEOUT));
    }

    void remove() throws IOException, InterruptedException {
        network().remove();
        podman.run("rm", "--force", "--ignore", "--volumes", "--time=0", name(), seeds().name());
        forgetSecrets();
    }

    /** No value is on a command line, or among Podman's own variables, where a plan could steer it with LD_PRELOAD. */
    private List<String> pass(Map<String, String> variables, Set<String> secretNames)
            throws StepFailure, IOException, InterruptedException {
        List<String> options = new ArrayList<>();
        List<String> lines = new ArrayList<>();
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            String value = variable.getValue();
            if (!VariableNames.NAME.matcher(variable.getKey()).matches() || value.indexOf('\0') >= 0) {
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected a plain name and no NUL character in each variable and found otherwise in '"
                                + variable.getKey() + "'");
            }
            if (value.isEmpty()
                    || (!secretNames.contains(variable.getKey())
                            && FITS_A_LINE.matcher(value).matches())) {
                lines.add(variable.getKey() + "=" + value);
            } else {
                String secret = secretPrefix() + options.size();
                Path file = Files.writeString(Files.createDirectories(vault()).resolve(secret), value);
                podman.run("secret", "create", secret, file.toString());
                options.add("--secret=" + secret + ",type=env,target=" + variable.getKey());
            }
        }
        options.add("--env-file=" + Files.write(workspace.folder().resolve("variables"), lines));
        return options;
    }

    private void forgetSecrets() throws IOException, InterruptedException {
        if (Files.exists(vault())) {
            List<String> own = podman.run("secret", "ls", "--format={{.Name}}")
                    .lines()
                    .filter(secret -> secret.startsWith(secretPrefix()))
                    .toList();
            if (!own.isEmpty()) {
                podman.run(
                        Stream.concat(Stream.of("secret", "rm"), own.stream()).toArray(String[]::new));
            }
            DataFolder.deleteTree(vault());
        }
    }

    /** Exists while Podman may have secrets of this container. */
    private Path vault() throws IOException {
        return podman.inMemory(name());
    }

    /** A secret's name has at most 64 characters. */
    private String secretPrefix() {
        return UUID.nameUUIDFromBytes(name().getBytes(UTF_8)) + "-";
    }

    private Path pidFile() {
        return workspace.folder().resolve("container.pid");
    }

    /** Older versions of conmon write this where they were started, and Podman never sees it. */
    private Path outOfMemoryMark() {
        return workspace.folder().resolve("oom");
    }
}
