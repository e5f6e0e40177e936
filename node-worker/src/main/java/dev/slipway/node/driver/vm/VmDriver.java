package dev.slipway.node.driver.vm;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.driver.Driver;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.Preparation;
import dev.slipway.node.driver.Steps;
import dev.slipway.node.driver.Variables;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.unpack.Unpacker;
import dev.slipway.origin.AwakeClock;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.stereotype.Component;

/** Boots a disk image on QEMU, from a copy-on-write disk that is the instance's volume. */
@Component
@EnableConfigurationProperties(VmSettings.class)
final class VmDriver implements Driver {

    private static final Duration SET_UP_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration SET_UP_POLL = Duration.ofMillis(20);

    private final Launcher launcher;
    private final Qemu qemu;
    private final Tool qemuImg;
    private final Images images;
    private final Disks disks;
    private final DataDisks dataDisks;
    private final Uefi uefi;

    VmDriver(VmSettings settings, Launcher launcher, Unpacker unpacker) {
        this.launcher = launcher;
        qemu = new Qemu(settings);
        qemuImg = new Tool(settings.qemuImg());
        images = new Images(unpacker, qemuImg);
        disks = new Disks(images, qemuImg);
        dataDisks = new DataDisks(qemuImg);
        uefi = new Uefi(settings, qemuImg);
    }

    @Override
    public WorkloadType type() {
        return WorkloadType.VM;
    }

    @Override
    public Optional<String> unavailable() {
        Optional<String> noTool = qemuImg.find().isEmpty()
                ? Optional.of(qemuImg.name() + " is missing: install qemu-utils")
                : Optional.empty();
        try {
            return launcher.unavailable().isPresent()
                    ? launcher.unavailable()
                    : qemu.fault()
                            .map(fault -> fault + noTool.map("; "::concat).orElse(""))
                            .or(() -> noTool);
        } catch (IOException e) {
            return Optional.of("QEMU could not be tried: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.of("QEMU could not be tried: the worker is stopping");
        }
    }

    @Override
    public List<String> remarks() {
        return List.of(qemu.reasonToEmulate()
                .map(reason -> "Guests are emulated, which is slow: " + reason + ".")
                .orElse("Guests use KVM, or are emulated if QEMU finds that it does not work."));
    }

    @Override
    public void prepare(Workspace workspace, Workload definition, Preparation preparation)
            throws StepFailure, IOException, InterruptedException {
        long imageSize;
        try (CachedArtifact cached = preparation.fetch(
                Objects.requireNonNull(definition.getArtifact()).getSource())) {

            imageSize = images.install(cached, workspace, preparation).header().size();
        }
        uefi.prepare(workspace, images.of(workspace), vmOf(definition).getFirmware());
        Long diskSize = vmOf(definition).getDiskBytes();
        if (diskSize != null && diskSize < imageSize) {
            throw ImageHeader.refusal(
                    "an image that fits vm.disk, which is " + diskSize + " bytes,", "one of " + imageSize);
        }
        if (!launcher.unenforced(Qemu.limitsOf(definition.getResources())).isEmpty()) {
            preparation.note("This node limits the guest to whole cores only: it has no control group for cpu");
        }
    }

    @Override
    public boolean isPrepared(Workspace workspace) {
        return images.isInstalled(workspace);
    }

    @Override
    public void recover(Workspace workspace) throws IOException {
        launcher.recover(workspace);
    }

    @Override
    public Execution start(Launch launch, Steps steps) throws StepFailure, IOException, InterruptedException {
        Workspace workspace = launch.workspace();
        Vm vm = vmOf(launch.definition());
        Images.Image image = images.of(workspace);
        Path volume = Objects.requireNonNull(launch.volumes().get(Volumes.VM_DISK));
        if (vm.getDisposable()) {
            Disks.dispose(volume, image, steps);
        }
        Path disk = disks.open(
                volume,
                image,
                Objects.requireNonNullElse(vm.getDiskBytes(), image.header().size()),
                steps);
        Path link = workspace.folder().resolve(Qemu.DISK);
        Files.deleteIfExists(link);
        Files.createSymbolicLink(link, disk);
        String userData = requireNonNullElse(vm.getUserData(), "#cloud-config\n{}\n");
        Seed.write(
                workspace,
                vm,
                vm.getTemplated() ? variables(launch).fill(userData) : new Variables.FileContent(userData, false));
        List<String> devices = new ArrayList<>(uefi.options(workspace, disk));
        devices.addAll(dataDisks.open(launch, steps));

        steps.enter(Stage.SETTING_UP_NETWORK, "Setting up the guest's network and its ports", null);
        new Monitor(workspace.folder()).forget();
        var guest = new Guest(workspace, launcher.launch(workspace, qemu.program(launch, devices)));
        steps.enter(Stage.STARTING, awaitSetUp(guest), null);
        return guest;
    }

    @Override
    public Variables variables(Launch launch) {
        Map<String, Integer> ports = new TreeMap<>();
        launch.definition().getPorts().forEach((name, port) -> ports.put(name, requireNonNull(port.getTarget())));
        return new Variables(
                launch,
                new Variables.Viewpoint(
                        "0.0.0.0", ports, DataDisks.devicesOf(launch.definition()), Network::seenFromInside));
    }

    @Override
    public Optional<Execution> adopt(Workspace workspace) throws IOException, InterruptedException {
        return launcher.adopt(workspace).map(process -> new Guest(workspace, process));
    }

    @Override
    public Set<String> setAside(Path volume) throws IOException {
        return volume.endsWith(Volumes.VM_DISK) ? Disks.formerAndFailed(volume) : Set.of();
    }

    /** QEMU answers once its ports are open. If it exits instead, that is reported as any exit is, with its output. */
    private static String awaitSetUp(Guest guest) throws StepFailure, InterruptedException {
        long deadline = AwakeClock.nanoTime() + SET_UP_TIMEOUT.toNanos();
        while (guest.awaitExit(SET_UP_POLL).isEmpty()) {
            try {
                return guest.monitor().usesKvm()
                        ? "Booting the guest with KVM"
                        : "Booting the guest in emulation"
                                + (Qemu.hasKvmFailed(guest.workspace()) ? ", since KVM has failed" : "");
            } catch (IOException notYet) {
                if (AwakeClock.nanoTime() - deadline >= 0) {
                    throw new StepFailure(
                            ErrorCode.START_FAILED,
                            "expected QEMU to answer within a minute and found it silent",
                            notYet);
                }
            }
        }
        return "QEMU ended before the guest could boot";
    }

    private static Vm vmOf(Workload definition) {
        return Objects.requireNonNullElseGet(
                definition.getVm(), () -> Vm.newBuilder().build());
    }
}
