package dev.slipway.node.driver.vm;

import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.plan.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The emulator and its command line. It runs in the workspace and is given only relative paths, so that no name of a
 * folder can be taken for one of its options.
 */
final class Qemu {

    /** A link to the folder of the disk. */
    static final String DISK = "disk";

    static final String SEED = "seed";

    private static final String KVM_HAS_FAILED = "kvm-has-failed";
    private static final long DEFAULT_MEMORY_BYTES = 1L << 30;
    private static final Path KVM = Path.of("/dev/kvm");

    /** The screen is never looked at, but common boot loaders crash without one. */
    private static final String MACHINE = """
            -nodefaults -no-user-config -display none -machine q35 -cpu max
            -sandbox on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny
            -device VGA -device virtio-rng-pci -device virtio-net-pci,netdev=net,romfile=
            """;

    private static final String DRIVE = "-drive if=none,id=disk,format=qcow2,discard=unmap,file=" + DISK + "/"
            + Disks.LAYER + " -device virtio-blk-pci,drive=disk,bootindex=0";
    private static final String SEED_DRIVE = "-drive if=none,id=seed,driver=vvfat,label=CIDATA,read-only=on,dir=" + SEED
            + " -device virtio-blk-pci,drive=seed";
    private static final String MONITOR =
            "-qmp unix:" + Monitor.SOCKET + ",server=on,wait=off -pidfile " + Monitor.PID_FILE;

    private final VmSettings settings;
    private final Tool emulator;

    Qemu(VmSettings settings) {
        this.settings = settings;
        emulator = new Tool(settings.qemu());
    }

    /** Builds a machine without a disk and drops it again, which shows whether this QEMU has all the parts. */
    Optional<String> fault() throws IOException, InterruptedException {
        if (emulator.find().isEmpty()) {
            return Optional.of(emulator.name() + " is missing: install qemu-system-x86");
        }
        Path folder = Files.createTempDirectory("slipway-qemu");
        try {
            Path seed = Files.createDirectory(folder.resolve(SEED));
            try {
                Tool.Result trial = emulator.run(
                        folder,
                        "quit\n",
                        words(MACHINE, SEED_DRIVE, Network.TRIAL_OPTIONS, "-accel tcg -m 16 -S -monitor stdio"));
                return trial.code() == 0
                        ? Optional.empty()
                        : Optional.of("%s cannot build a machine (%s): install qemu-system-x86 and seabios"
                                .formatted(emulator.name(), trial.complaint()));
            } finally {
                Files.delete(seed);
            }
        } finally {
            Files.delete(folder);
        }
    }

    /** Why guests are emulated, if that is known before one is started. */
    Optional<String> reasonToEmulate() {
        if (settings.emulate()) {
            return Optional.of("slipway.node.vm.emulate is set");
        }
        if (!System.getProperty("os.arch").equals("amd64")) {
            return Optional.of("guests are x86-64 and this machine is not");
        }
        if (!Files.exists(KVM)) {
            return Optional.of(KVM + " is missing; switch virtualisation on in the firmware or the hypervisor");
        }
        return Files.isReadable(KVM) && Files.isWritable(KVM)
                ? Optional.empty()
                : Optional.of("this user may not open " + KVM + "; add it to the group kvm");
    }

    /** For the rest of this generation. No other is affected, since a guest can bring such an error about. */
    static void shunKvm(Workspace workspace) throws IOException {
        Files.writeString(workspace.folder().resolve(KVM_HAS_FAILED), "");
    }

    static boolean hasKvmFailed(Workspace workspace) {
        return Files.exists(workspace.folder().resolve(KVM_HAS_FAILED));
    }

    /** @param devices the options for its firmware and its data disks */
    Program program(Launch launch, List<String> devices) throws StepFailure, IOException {
        Resources resources = launch.definition().getResources();
        long memory = resources.getMemoryBytes() == 0 ? DEFAULT_MEMORY_BYTES : resources.getMemoryBytes();
        Path folder = launch.workspace().folder();
        List<String> arguments = words(
                MACHINE,
                // QEMU takes the first of these that works.
                reasonToEmulate().isEmpty() && !hasKvmFailed(launch.workspace())
                        ? "-accel kvm -accel tcg"
                        : "-accel tcg",
                "-name " + launch.workspace().id(),
                "-m " + (memory >> 20),
                "-smp " + Math.max(1, (resources.getCpuMillis() + 999) / 1000),
                DRIVE,
                SEED_DRIVE,
                Network.options(launch, settings.restrictNetwork()),
                "-serial chardev:console -chardev file,id=console,append=on,path=/dev/stderr",
                MONITOR);
        devices.forEach(device -> arguments.addAll(words(device)));
        return new Program(
                Network.relayed(emulator.command(arguments), launch),
                Program.baseEnvironment(folder),
                folder,
                limitsOf(resources));
    }

    /** The guest's memory is a limit in itself, and QEMU needs some more for its own use. */
    static Resources limitsOf(Resources resources) {
        return new Resources(resources.getCpuMillis(), 0L);
    }

    private static List<String> words(String... lines) {
        List<String> words = new ArrayList<>();
        Stream.of(lines).forEach(line -> words.addAll(List.of(line.strip().split("\\s+"))));
        return words;
    }
}
