package dev.slipway.system;

import static dev.slipway.system.harness.Builds.KIB;
import static dev.slipway.system.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Traces;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import tools.jackson.databind.JsonNode;

/** Real guests, emulated and on a network that leads nowhere. */
@SystemTest
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Order(2)
class VmsIT {

    private static final String KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 ada@example";

    private final Path examples = Program.copyOfExamples();

    @AutoClose
    private Worker worker;

    @BeforeAll
    void buildImageAndJoin(Platform platform) throws Exception {
        run("vm/build-image");
        run("qemu-img", "convert", "-c", "-f", "raw", "-O", "qcow2", "vm/guest.img", "vm/guest.qcow2");
        worker = platform.join("--slipway.node.vm.emulate=true", "--slipway.node.vm.restrict-network=true");
        JsonNode node = platform.api().read("/v1/nodes/" + worker.id());
        Tools.require(node.path("types").toString().contains("\"vm\""), "This machine runs no VMs: " + node);
    }

    @Test
    void aGuestKeepsItsDiskThroughAKilledWorkerAChangeAndARollbackUntilItIsPurged(Environment shop, Hub hub)
            throws IOException {
        var traces = new Traces(worker, shop);
        Workload first = guest(hub.serve("guest.img.gz", gzip(image("guest.img"))), "32Mi", "echo one >/www/note");
        Deployment deployment = shop.deploy(first);
        assertThat(shop.api().read(deployment.path() + "/events").findValuesAsString("stage"))
                .containsSubsequence(
                        "DOWNLOADING", "COPYING_DISK", "SETTING_UP_NETWORK", "STARTING", "HEALTH_CHECKING", "RUNNING");
        assertThat(page(shop, "/")).isEqualTo("guest-0, boot 1, disk of 32 MiB\n");
        assertThat(page(shop, "/meta-data")).contains(KEY);
        assertThat(page(shop, "/note")).isEqualTo("one\n");
        List<Long> qemu = traces.processes("qemu");

        worker.kill();
        worker.start();

        await("the guest is adopted").until(() -> logs(shop).contains("Adopted"));
        assertThat(traces.processes("qemu")).hasSize(1).isEqualTo(qemu);
        assertThat(page(shop, "/")).contains("boot 1");

        shop.deploy(first.with("vm", vm("48Mi", "echo two >/www/note")));

        assertThat(page(shop, "/")).isEqualTo("guest-0, boot 2, disk of 48 MiB\n");
        assertThat(page(shop, "/note")).isEqualTo("two\n");
        await("the console shows a clean power-off").until(() -> logs(shop).contains("Powering off"));

        Workload broken =
                guest(hub.serve("guest.qcow2", image("guest.qcow2")), "32Mi", "cat /www/index.html; poweroff -f");
        assertThat(shop.api()
                        .post(shop.path() + "/deployments?dryRun=true", Workload.plan(broken))
                        .text())
                .contains("replaces its disk");
        Deployment update = shop.submit(broken);

        assertThat(update.failsWith("EXITED")).contains("boot 1, disk of 32 MiB");
        assertThat(update.read().path("rollback").asString()).isEqualTo("RESTORED");
        assertThat(page(shop, "/")).isEqualTo("guest-0, boot 3, disk of 48 MiB\n");
        assertThat(traces.all()).contains(worker.data().resolve("volumes").resolve(shop.name()));

        shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();

        assertThat(traces.all()).isEmpty();
    }

    @Test
    void aCancelInTheMiddleOfTheDownloadLeavesNothing(Environment shop, Hub hub) throws IOException {
        byte[] unique = image("guest.img");
        unique[unique.length - 1]++;
        HubFile file = hub.serve("guest.img", unique).throttledTo(8 * KIB);
        Deployment deployment = shop.submit(guest(file, "32Mi", "true"));
        file.awaitServed(1);

        deployment.cancel().expect(202);

        deployment.endsAs("CANCELLED");
        assertThat(new Traces(worker, shop).all()).isEmpty();
        await("the hub sees the node leave").until(() -> file.connections() == 0);
        assertThat(file.timesServed()).isLessThan(1);
    }

    /** Where KVM is faulty, it is booted again in emulation. Elsewhere it runs at the first try. */
    @Test
    void aGuestComesUpWhateverTheStateOfKvmAndAPauseIsNamed(Platform platform, Environment shop, Hub hub)
            throws IOException {
        try (Worker usual =
                platform.join("--slipway.node.vm.restrict-network=true", "--slipway.node.allow-containers=false")) {
            shop.deploy(guest(hub.serve("guest.img", image("guest.img")), "32Mi", "true")
                    .on(usual));
            assertThat(shop.instances("guest").get(0).path("restarts").asInt()).isZero();
            long qemu = new Traces(usual, shop).processes("qemu").get(0);

            tell(qemu, "stop");
            await("the pause is named")
                    .until(() -> shop.instances("guest")
                            .get(0)
                            .path("message")
                            .asString()
                            .contains("is paused"));
            tell(qemu, "cont");

            await("it serves again").until(() -> shop.health().equals("HEALTHY"));
            shop.accepted(shop.api().delete(shop.path() + "?purge=true")).succeeds();
        }
    }

    @Test
    void theExampleBoots(Platform platform, Environment shop) throws IOException {
        Path plan = examples.resolve("vm.yaml");
        Files.writeString(plan, "    node: " + worker.id() + "\n", StandardOpenOption.APPEND);

        platform.cli("deploy", plan, "-e", shop.name()).succeeded();

        assertThat(page(shop, "/")).contains("disk of 64 MiB", "Hello from user data");
    }

    private Workload guest(HubFile image, String disk, String script) {
        return new Workload(
                        "guest",
                        Map.of(
                                "type", "vm",
                                "artifact", image.artifact(),
                                "resources", Map.of("memory", "160Mi"),
                                "vm", vm(disk, script),
                                "ports", Map.of("http", Map.of("target", 80)),
                                "health", Map.of("tcp", "http"),
                                "update", Map.of("grace", "0s")))
                .on(worker);
    }

    private static Map<String, Object> vm(String disk, String script) {
        return Map.of("disk", disk, "sshKeys", List.of(KEY), "userData", "#!/bin/sh\n" + script + "\n");
    }

    private static void tell(long qemu, String command) throws IOException {
        try (var monitor = SocketChannel.open(UnixDomainSocketAddress.of("/proc/" + qemu + "/cwd/monitor"))) {
            monitor.write(UTF_8.encode("{\"execute\": \"qmp_capabilities\"}{\"execute\": \"" + command + "\"}"));
            assertThat(new BufferedReader(Channels.newReader(monitor, UTF_8))
                            .lines()
                            .filter(line -> line.contains("\"return\""))
                            .limit(2))
                    .hasSize(2);
        }
    }

    private static String page(Environment shop, String path) {
        return Api.at(shop.address("guest")).get(path).expect(200).text();
    }

    private static String logs(Environment shop) {
        return shop.api().get(shop.path() + "/logs").expect(200).text();
    }

    private byte[] image(String name) throws IOException {
        return Files.readAllBytes(examples.resolve("vm").resolve(name));
    }

    private static byte[] gzip(byte[] content) throws IOException {
        var compressed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(compressed)) {
            out.write(content);
        }
        return compressed.toByteArray();
    }

    /** Exit code 69 is the image builder's for a missing tool, and 127 is env's. */
    private void run(String... command) throws IOException, InterruptedException {
        var builder = new ProcessBuilder("env").directory(examples.toFile()).redirectErrorStream(true);
        builder.command().addAll(List.of(command));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        Tools.require(!List.of(69, 127).contains(process.waitFor()), output);
        assertThat(process.exitValue()).as(output).isZero();
    }
}
