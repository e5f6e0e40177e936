package dev.slipway.node.driver.container;

import static dev.slipway.node.Fixtures.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.node.Fixtures;
import dev.slipway.node.Tools;
import dev.slipway.node.driver.DriverContract;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.ImageCheck;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.container.oci.FakeRegistry;
import dev.slipway.node.driver.container.oci.Registries;
import dev.slipway.node.driver.detached.CommandProbe;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Finding;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ContainerDriverTest extends DriverContract {

    private FakeRegistry registry;
    private long cacheBytes = 1L << 30;

    @BeforeAll
    static void needsBusybox() {
        Busybox.require();
    }

    @BeforeEach
    void startRegistry() throws IOException {
        registry = new FakeRegistry();
    }

    @AfterEach
    void stopRegistry() {
        if (registry != null) {
            registry.close();
        }
    }

    @Override
    protected List<Class<?>> beans() {
        return List.of(ContainerDriver.class, Registries.class);
    }

    @Override
    protected Map<String, String> settings() {
        return Map.of("transfer.cache-size", cacheBytes + "B");
    }

    @Override
    protected Workload.Builder service() throws IOException {
        return script(ContainerCase.SERVE)
                .setPorts(Map.of("http", new Port(null, 80, Protocol.TCP, null)))
                .setHealth(new HealthCheck(
                        CheckKind.HTTP, "http", "/", 30_000L, 0L, false, Map.of(), List.of(), null, null, null));
    }

    @Override
    protected Workload.Builder stubborn() throws IOException {
        return script("trap '' TERM; echo ready; sleep 600");
    }

    @Override
    protected Workload.Builder brief() throws IOException {
        return image(Map.of("Entrypoint", List.of("echo"), "Cmd", List.of("done")));
    }

    @Test
    void writingToDevStderrLosesNoLineAlsoAsAnotherUser() throws Exception {
        Workload job = image(Map.of("User", "1000"))
                .setCommand(List.of("sh", "-c", "for n in $(seq 200); do echo line-$n >/dev/stderr; done"))
                .build();

        assertThat(run(job).awaitExit(LONG)).contains(new Exit(0, false));

        assertThat(output().lines()).hasSize(200).startsWith("line-1").endsWith("line-200");
    }

    @Test
    void anyUserListensOnPort80BelowAnInitThatPassesTheStopSignalOn() throws Exception {
        Workload service = service()
                .setArtifact(image(Map.of("User", "1000")).getArtifact())
                .setCommand(List.of("sh", "-c", "echo pid $$; exec httpd -f -p 80 -h /tmp"))
                .setHealth(HealthCheck.newBuilder()
                        .setKind(CheckKind.HTTP)
                        .setPath("/empty")
                        .build())
                .build();
        Execution execution = run(service);
        soon().until(() -> probe(service, execution).fault().isEmpty());

        execution.stop(LONG);

        assertThat(output().strip()).matches("pid \\d+").isNotEqualTo("pid 1");
        assertThat(execution.awaitExit(LONG)).contains(new Exit(143, false));
    }

    @Test
    void theImagesCheckRunsInTheContainerAndOneThatHangsIsKilled() throws Exception {
        String marker = "600." + Fixtures.freePort();
        String test = "echo $SLIPWAY_WORKLOAD; test -e /asked || { touch /asked; exit 5; }; sleep " + marker;
        run(image(Map.of(
                        "Cmd",
                        List.of("sh", "-c", "sleep 600"),
                        "Healthcheck",
                        Map.of("Test", List.of("CMD-SHELL", test), "Interval", 7_000_000_000L)))
                .build());
        ImageCheck own = driver.imageCheck(workspace).orElseThrow();
        var probe = new CommandProbe(bean(Launcher.class), driver.beside(launch, own.command()));

        assertThat(own.interval()).hasSeconds(7);
        assertThat(probe.ask(LONG)).contains(new Finding("the exit code 5", "web\n"));
        var hanging = new FutureTask<>(() -> probe.ask(LONG));
        new Thread(hanging).start();
        soon().until(() -> !Fixtures.processesWith("sleep\0" + marker).isEmpty());
        hanging.cancel(true);
        soon().until(() -> Fixtures.processesWith("sleep\0" + marker).isEmpty());
    }

    @Test
    void anotherTrialLeavesWhatRunsAlone() throws Exception {
        Execution running = run(stubborn().build());

        assertThat(driver.tryAgain()).isEmpty();

        assertThat(running.awaitExit(Duration.ZERO)).isEmpty();
    }

    @Test
    void aSecretIsOnNoCommandLineAndNoDiskAndGoesWithTheContainer() throws Exception {
        String secret = UUID.randomUUID().toString();
        Workload service = script("echo \"$KEY $URL $(cat /conf)\" | tr a-z A-Z; sleep 600")
                .setSecrets(Map.of("KEY", "lines"))
                .setEnv(Map.of("URL", "//${secret:word}"))
                .setFiles(Map.of("/conf", "key=${secret:word}"))
                .build();
        prepare(service);

        Execution execution = start(service, Map.of("lines", "first line\n" + secret, "word", secret));
        awaitOutput("first line\n%1$s //%1$s key=%1$s".formatted(secret).toUpperCase(Locale.ROOT));

        Path memory = data.resolve("podman/storage/secrets").toRealPath().getParent();
        assertThat(Fixtures.processesWith(secret)).isEmpty();
        assertThat(plainFilesWith(secret, data)).isEmpty();
        assertThat(plainFilesWith(secret, memory)).isNotEmpty();
        execution.stop(Duration.ZERO);
        assertThat(plainFilesWith(secret, memory)).isEmpty();
        assertThat(memory.resolve("secrets/filedriver/secretsdata.json"))
                .content()
                .isEqualTo("{}");
    }

    @Test
    void aVariableHasAnyNameThatAPlanAllows() throws Exception {
        run(script("cat /proc/$$/environ; echo")
                .setEnv(Map.of("2:hosts[0].name", "first"))
                .build());

        awaitOutput("2:hosts[0].name=first");
    }

    @Test
    void aTrialThatAKilledWorkerLeftIsClearedAtTheNextStart() throws Exception {
        Podman left =
                bean(ContainerDriver.class).podmanIn(data.resolve("podman")).scratch();
        var network = new Network(left, "trial", left.onDisk("network"));
        Path root = Files.createDirectories(left.onDisk("root"));
        List<String> start = new ArrayList<>(List.of(network.hooksOption(), "run", "--detach", "--stop-timeout=0"));
        start.addAll(network.setUpClosed("trial"));
        start.addAll(SelfTest.WITH_THE_NODES_PROGRAMS);
        start.addAll(List.of("--rootfs", root.toString(), "/bin/sh", "-c", "sleep 600"));
        left.run(start.toArray(String[]::new));
        String memory = left.inMemory("").toString();

        restartWorker();

        assertThat(root.getParent()).doesNotExist();
        assertThat(Fixtures.processesWith(memory)).isEmpty();
        assertThat(Files.readString(Path.of("/proc/mounts")))
                .doesNotContain(root.getParent().toString());
    }

    @Test
    void aContainerOverItsMemoryLimitIsKilledAndSaidToBe() throws Exception {
        Workload greedy = script(
                        "cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us; exec dd if=/dev/zero of=/dev/null bs=128M count=1")
                .setResources(new Resources(500L, 32L << 20))
                .build();
        assumeTrue(System.getProperty("user.name").equals("root"), "only systemd gives another user control groups");
        prepare(greedy);
        Tools.require(
                notes.stream().noneMatch(note -> note.contains("cannot enforce")), "Podman has no control groups here");

        assertThat(start(greedy, Map.of()).awaitExit(LONG)).contains(new Exit(137, true));
        assertThat(output()).contains("50000");
    }

    @Test
    void whatCannotBeUnpackedOrStartedFailsWithItsCause() throws Exception {
        Workload misspelt = brief().setCommand(List.of("ehco private")).build();
        assertThatThrownBy(() -> run(misspelt))
                .hasMessageContaining("program in the image")
                .hasMessageNotContaining("private");

        nextGeneration();
        assertThatThrownBy(() -> prepare(image(Map.of()).build())).hasMessageContaining("no entrypoint");

        nextGeneration();
        Workload broken = from(registry.image(
                        Map.of("Cmd", List.of("x")), "no tar".repeat(200).getBytes(UTF_8)))
                .build();
        assertThat(catchThrowableOfType(StepFailure.class, () -> prepare(broken))
                        .code())
                .isEqualTo(ErrorCode.BAD_ARTIFACT);
    }

    @Test
    void anImageGoesWithItsLastUserAndTheStorageWithTheLastImage() throws Exception {
        Workload shared = brief().build();
        Workspace first = workspace;
        prepare(shared);
        Workspace second = another(2);
        prepare(shared);
        Workspace third = another(3);
        prepare(from(registry.image(
                        Map.of("Cmd", List.of("x")),
                        Busybox.layer(),
                        Busybox.tar(Map.of("more", "more".getBytes(UTF_8)))))
                .build());
        Path images = data.resolve("podman/storage")
                .resolve(Podman.storageDriverIn(data.resolve("podman")).orElseThrow() + "-images");
        Path memory = data.resolve("podman/storage/secrets").toRealPath().getParent();

        driver.remove(first);
        assertThat(images.toFile().listFiles(File::isDirectory)).hasSize(2);
        driver.remove(third);
        assertThat(images.toFile().listFiles(File::isDirectory)).hasSize(1);
        workspace = second;
        Execution survivor = start(shared, Map.of());
        assertThat(survivor.awaitExit(LONG)).get().matches(Exit::succeeded);
        survivor.stop(Duration.ZERO);
        driver.remove(second);

        assertThat(data.resolve("podman")).doesNotExist();
        assertThat(memory).doesNotExist();
    }

    @Test
    void theLayersOfAnAssignedImageAreNotEvictedAlsoByTheNextWorker() throws Exception {
        Workspace assigned = workspace;
        prepare(brief().build());
        cacheBytes = Busybox.layer().length * 3L / 2;
        restartWorker();
        assertThat(driver.adopt(assigned)).isEmpty();
        Workload next = from(registry.image(
                        Map.of("Cmd", List.of("x")), Busybox.tar(Map.of("other", Files.readAllBytes(Busybox.PROGRAM)))))
                .build();

        another(2);
        assertThatThrownBy(() -> prepare(next)).hasMessageContaining("cache-size");
        driver.remove(assigned);
        prepare(next);
    }

    @Test
    void anImageThatIsUnpackedIsNotGivenToAManifestThatHasOnlyItsConfiguration() throws Exception {
        Map<String, Object> real = registry.image(Map.of("Cmd", List.of("sh")), Busybox.layer());
        Workspace assigned = workspace;
        prepare(from(real).build());
        Workload other = from(registry.withOtherLayer(real, Busybox.tar(Map.of("other", new byte[1]))))
                .build();

        another(2);
        try {
            assertThatThrownBy(() -> prepare(other)).hasMessageContaining("an image that Podman can unpack");
        } finally {
            driver.remove(assigned);
        }
    }

    private void nextGeneration() throws Exception {
        Optional<Execution> left = driver.adopt(workspace);
        if (left.isPresent()) {
            left.get().stop(Duration.ZERO);
        }
        driver.remove(workspace);
        another(workspace.id().number() + 1);
    }

    private Workspace another(long number) {
        var id = new GenerationId(workspace.id().environment(), "web", 0, number);
        workspace = new Workspace(id, workspace.folder().resolveSibling(id.toString()));
        return workspace;
    }

    private Workload.Builder script(String script) throws IOException {
        return image(Map.of()).setCommand(List.of("sh", "-c", script));
    }

    private Workload.Builder image(Map<String, ?> config) throws IOException {
        return from(registry.image(config, Busybox.layer()));
    }

    private Workload.Builder from(Map<String, Object> manifest) {
        return ContainerCase.workloadOf(registry, manifest);
    }

    /** Links into memory are not on the disk, and Podman's pipes cannot be read. */
    private static List<Path> plainFilesWith(String text, Path folder) throws IOException {
        // Without root, the overlay's scratch folder is closed, which Files.walk cannot pass over.
        Process grep = new ProcessBuilder("grep", "-rlsF", "--devices=skip", text, folder.toString()).start();
        return grep.inputReader().lines().map(Path::of).toList();
    }
}
