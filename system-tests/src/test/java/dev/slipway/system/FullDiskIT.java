package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SmallDisk;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.UpFolder;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One {@code slipway up} on a small disk, which fills in each way that a disk does. */
@SystemTest
@Order(2)
class FullDiskIT {

    private final Path folder = Program.newFolder("full-disk");
    private final Path data = folder.resolve("disk/data");
    private final int port = Program.freePort();

    private SmallDisk disk;
    private Run up;
    private int starts;
    private Api api;
    private Environment shop;
    private Workload web;
    private AppReport running;

    @BeforeEach
    void mount() {
        SmallDisk.requirePossible();
        disk = new SmallDisk(data.getParent(), 600);
    }

    @AfterEach
    void unmount() {
        if (up != null) {
            up.kill();
        }
        if (shop != null) {
            shop.processes().forEach(ProcessHandle::destroyForcibly);
        }
        if (disk != null) {
            disk.close();
        }
    }

    @Test
    void upRidesOutAFullDisk(Hub hub) throws IOException {
        launch();
        awaitReady();
        shop = new Environment(api, "shop", hub);
        web = shop.app("web");
        shop.deploy(web);
        running = shop.ask("web");

        try {
            anUploadThatWouldEatTheReserveIsRefused();
            newWorkIsRefusedWhileLittleIsLeft();
            workGoesOnOnceADiskThatWasFullHasRoom();
            aStartOnAFullDiskSaysSoAndWaits();
        } catch (RuntimeException e) {
            String output = up.output();
            throw new AssertionError(
                    e + ", and up's last words were: " + output.substring(Math.max(0, output.length() - 600)), e);
        }
    }

    private void anUploadThatWouldEatTheReserveIsRefused() throws IOException {
        disk.leave(270);
        try (var file = new RandomAccessFile(folder.resolve("large.bin").toFile(), "rw")) {
            file.setLength(30 << 20);
        }
        Path plan = Files.writeString(folder.resolve("plan.yaml"), """
                environment: large
                workloads: {large: {artifact: {path: large.bin}}}
                """);

        Run deploy = Program.run(Map.of("SLIPWAY_DATA", disk.fromOutside(data).toString()), "deploy", plan);

        assertThat(deploy.exitCode()).isNotZero();
        assertThat(deploy.output()).contains("no room");
        deployAJob("after-upload").succeeds();
    }

    private void newWorkIsRefusedWhileLittleIsLeft() {
        disk.leave(80);

        assertThat(submitAJob("refused").expect(507).text()).contains("disk is nearly full");
        shop.accepted(api.delete("/v1/environments/after-upload")).succeeds();
    }

    private void workGoesOnOnceADiskThatWasFullHasRoom() {
        disk.free();
        Deployment underWay =
                shop.submit(web, Workload.script("slow", "sleep 3").with("lifecycle", "job"));

        disk.leave(40);
        disk.fill();

        up.awaitOutput("is full");
        assertThat(api.get("/actuator/health/readiness").expect(503).text()).contains("\"disk\":\"full\"");
        await("reads are answered from the copy")
                .until(() -> api.get(shop.path()).status() == 200);
        submitAJob("refused").expect(507);
        assertThat(shop.ask("web")).isEqualTo(running);

        itFillsAgainWhileTheBrokerStarts();
        disk.free();

        up.awaitOutput("Slipway is working again");
        await("it has an end").until(() -> api.get(underWay.path()).json().hasNonNull("finishedAt"));
        deployAJob("after-full").succeeds();
        assertThat(shop.ask("web")).isEqualTo(running);
    }

    private void itFillsAgainWhileTheBrokerStarts() {
        int controller = new UpFolder(disk.fromOutside(data))
                .installation()
                .path("controllerPort")
                .asInt();
        await("the broker has stopped").until(() -> !Program.listens(controller));
        int said = up.output().length();

        disk.leave(100);
        await("it begins to start").pollInterval(Duration.ofMillis(5)).until(() -> Program.listens(controller));
        disk.fill();

        await("it says so").until(() -> up.output().substring(said).contains("is full"));
    }

    private void aStartOnAFullDiskSaysSoAndWaits() {
        disk.fill();
        up.kill();
        disk.fill();
        launch();

        up.awaitOutput("Slipway cannot start yet: the disk of " + data + " is full");
        disk.free();

        awaitReady();
        deployAJob("after-start").succeeds();
        assertThat(shop.ask("web")).isEqualTo(running);
        assertThat(api.read("/v1/dead-letters").required("items")).isEmpty();
    }

    private void launch() {
        ProcessBuilder command =
                Program.command(Map.of("SLIPWAY_CACHE", ""), List.of("up", "--data", data, "--port", port));
        command.command().addAll(0, disk.entrance());
        up = Run.of(command, folder.resolve("output-" + ++starts + ".txt"));
    }

    private void awaitReady() {
        up.awaitOutput("Slipway is ready");
        api = new UpFolder(disk.fromOutside(data)).api();
    }

    private Deployment deployAJob(String environment) {
        await("it is ready").until(() -> api.get("/actuator/health/readiness").status() == 200);
        return shop.accepted(
                await("it takes work").until(() -> submitAJob(environment), reply -> reply.status() != 503));
    }

    private Reply submitAJob(String environment) {
        Workload job = Workload.script("job", "true").with("lifecycle", "job");
        return api.post("/v1/environments/" + environment + "/deployments", Workload.plan(job));
    }
}
