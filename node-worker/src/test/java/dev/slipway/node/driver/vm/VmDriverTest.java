package dev.slipway.node.driver.vm;

import static dev.slipway.node.Fixtures.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.Fixtures;
import dev.slipway.node.Hub;
import dev.slipway.node.Tools;
import dev.slipway.node.driver.DriverContract;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Listener;
import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.Variables;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Finding;
import dev.slipway.node.health.TcpProbe;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.plan.Firmware;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VmDriverTest extends DriverContract {

    private static final long MIB = 1 << 20;

    private final Map<String, String> settings =
            new HashMap<>(Map.of("vm.emulate", "true", "vm.restrict-network", "true"));
    private boolean disposable;

    @Override
    protected List<Class<?>> beans() {
        return List.of(VmDriver.class);
    }

    @Override
    protected Map<String, String> settings() {
        return settings;
    }

    @Override
    protected Workload.Builder service() throws IOException {
        return vm(GuestImage.raw());
    }

    @Override
    protected Workload.Builder stubborn() throws IOException {
        return service().setVm(script("killall dd"));
    }

    @Override
    protected Workload.Builder brief() throws IOException {
        return service().setVm(script("echo done; poweroff -f"));
    }

    @Test
    void aTcpCheckPassesOnlyWhereTheGuestListensAndAStopPowersItOff() throws Exception {
        Execution guest = run(service()
                .setPorts(Map.of(
                        "http",
                        new Port(null, 80, Protocol.TCP, null),
                        "curt",
                        new Port(null, 81, Protocol.TCP, null),
                        "shut",
                        new Port(null, 82, Protocol.TCP, null)))
                .setVm(script("nc -ll -p 81 -e true &"))
                .build());
        assertThat(stages).endsWith(Stage.COPYING_DISK, Stage.SETTING_UP_NETWORK, Stage.STARTING);
        awaitOutput("ready");

        soon().until(() -> connect(guest, "http").isEmpty());
        soon().until(() -> connect(guest, "curt").isEmpty());
        assertThat(connect(guest, "shut")).isPresent();

        guest.stop(LONG);
        assertThat(output()).contains("Powering off");
    }

    @Test
    void ofTheNodesLoopbackAGuestReachesOnlyItsDependencyAlsoAfterTheWorkerRestarts() throws Exception {
        settings.put("vm.restrict-network", "false");
        restartWorker();
        try (var dependency = new Listener();
                var other = new Listener()) {
            upstreams = Map.of("db", Map.of("http", "127.0.0.1:" + dependency.port()));
            Execution guest = run(service()
                    .setVm(script("""
                            nc -l -p 80 -e true
                            timeout 3 wget -O - http://10.0.2.2:%d/
                            yes | head -c 8388608 >/large
                            wget -O - --post-file /large http://10.0.2.2:%d/
                            echo tried
                            """.formatted(other.port(), dependency.port())))
                    .build());

            restartWorker();
            soon().until(() -> connect(guest, "http").isEmpty());

            awaitOutput("tried");
            assertThat(dependency.received()).isEqualTo(8 * MIB);
            assertThat(other.requests()).isZero();
        }
    }

    @Test
    void aDataDiskOutlastsItsImageAndUserDataNamesItAnAddressAndASecret() throws Exception {
        Vm vm = script("""
            for disk in /sys/block/vd?; do [ /dev/disk/by-id/virtio-$(cat $disk/serial) = ${VOLUME_DATA} ] && data=/dev/${disk##*/}; done
            echo "found [$(head -c 4 $data | tr -d '\\0')] on $(blockdev --getsize64 $data), ${MAIN_DB_SQL_ADDRESS}, $(echo ${secret:word} | tr a-z A-Z)"
            echo kept >$data; sync; poweroff -f""");
        vm.setTemplated(true);
        byte[] image = GuestImage.raw();

        for (long size : List.of(8 * MIB, 16 * MIB)) {
            nextGeneration();
            image[image.length - 1]++;
            Workload definition = vm(image.clone())
                    .setVm(vm)
                    .setVolumes(Map.of("data", Long.toString(size)))
                    .build();
            prepare(definition);
            Execution guest = start(definition, Map.of("word", "opensesame"));
            assertThat(guest.awaitExit(LONG)).isPresent();
            assertThat(output())
                    .contains("found [%s] on %d, 10.0.2.2:5432, OPENSESAME"
                            .formatted(size == 8 * MIB ? "" : "kept", size));
            assertThat(workspace.folder().resolve("seed/user-data").toRealPath())
                    .startsWith(Path.of("/dev/shm"));
            guest.stop(Duration.ZERO);
            new SecretFiles(workspace).remove();
        }
    }

    @Test
    void aUdpPortIsForwardedBothWaysForAClientOnTheNodeAndOpensNothingElseThere() throws Exception {
        settings.put("vm.restrict-network", "false");
        // On the usual address, a UDP socket is what keeps a free number from other tests.
        listenHost = "127.0.0.2";
        restartWorker();
        try (var peer = new DatagramSocket(0, InetAddress.getLoopbackAddress());
                var stranger =
                        DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            // BusyBox has no server for UDP, so its TFTP client is given the port.
            run(service()
                    .setPorts(Map.of("tftp", new Port(null, 40_000, Protocol.UDP, null)))
                    .setVm(script("""
                            echo 40000 40000 >/proc/sys/net/ipv4/ip_local_port_range
                            timeout 1 tftp -g -r note -l /note 10.0.2.2 %d
                            echo listening; until tftp -g -r note -l /note 10.0.2.2 %d; do :; done; cat /note
                            """.formatted(stranger.socket().getLocalPort(), peer.getLocalPort())))
                    .build());
            awaitOutput("listening");
            peer.send(new DatagramPacket(
                    new byte[1],
                    1,
                    InetAddress.getByName(listenHost),
                    published("tftp").port()));
            peer.setSoTimeout((int) LONG.toMillis());
            var request = new DatagramPacket(new byte[512], 512);
            peer.receive(request);
            byte[] block = "\0\3\0\1by datagram\n".getBytes(UTF_8);
            peer.send(new DatagramPacket(
                    block,
                    block.length,
                    InetAddress.getByName(listenHost),
                    published("tftp").port()));

            assertThat(request.getPort()).isEqualTo(published("tftp").port());
            awaitOutput("by datagram");
            stranger.configureBlocking(false);
            assertThat(stranger.receive(ByteBuffer.allocate(1)))
                    .as("what has not called")
                    .isNull();
        }
    }

    @Test
    void anImageWithoutBootCodeBootsThroughUefiAndANodeWithoutFirmwareSaysSo() throws Exception {
        Tools.require(Files.isDirectory(Path.of("/usr/share/qemu/firmware")), "install ovmf");
        Workload definition = vm(uefiImage())
                .setResources(new Resources(0L, 256 * MIB))
                .setVm(script("[ -d /sys/firmware/efi ] && echo Linux on UEFI; poweroff -f"))
                .build();

        assertThat(run(definition).awaitExit(LONG.multipliedBy(2))).isPresent();
        assertThat(output()).contains("Linux on UEFI");

        settings.put("vm.firmware-dirs", data.toString());
        driver.adopt(workspace).orElseThrow().stop(Duration.ZERO);
        restartWorker();
        nextGeneration();
        assertThatThrownBy(() -> prepare(definition)).hasMessageContaining("install ovmf");
    }

    @Test
    void aTcpCheckIsNotFooledByTheForwarderOfAGuestThatNeverBoots() throws Exception {
        Execution guest = run(vm(bootSector(1)).build());

        assertThat(connect(guest, "http")).isPresent();
        assertThat(guest.awaitExit(Duration.ZERO)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "xz", "zstd"})
    void aCompressedImageIsDecompressedOnceForAllItsInstances(String format) throws Exception {
        var compressed = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, compressed)) {
            out.write(bootSector(1));
        }
        Workload definition = vm(compressed.toByteArray()).build();

        prepare(definition);
        Path first = image();
        nextGeneration();
        prepare(definition);

        assertThat(first).hasBinaryContent(bootSector(1));
        assertThat(Files.isSameFile(first, image())).isTrue();
        assertThat(stages).containsOnlyOnce(Stage.UNPACKING);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -f qcow2 -u -b other -F raw                                    | backing file
            -f qcow2 -o compat=0.10 -u -b other -F raw                     | backing file
            -f qcow2 -o data_file=other                                    | data file
            -f qcow2 --object secret,id=s,data=s -o encrypt.format=aes,encrypt.key-secret=s | encrypted
            -f qcow                                                        | version 1
            -f vmdk                                                        | qemu-img convert
            """)
    void anImageThatIsNotCompleteAndReadableIsRefused(String options, String cause) throws Exception {
        GuestImage.run(data, ("qemu-img create " + options + " made 1M").split(" "));

        assertRefused(vm(Files.readAllBytes(data.resolve("made"))), cause);
    }

    @Test
    void whatIsCutShortOrNoImageOrTooLargeIsRefused() throws Exception {
        Files.write(data.resolve("raw"), bootSector(1));
        GuestImage.run(data, "qemu-img", "convert", "-f", "raw", "-O", "qcow2", "raw", "whole");

        assertRefused(vm(Arrays.copyOf(Files.readAllBytes(data.resolve("whole")), 200_000)), "damaged");
        assertRefused(vm(Hub.bytes("<html>Please log in</html>")), "boot sector");
        assertRefused(vm(new byte[] {0x1f, (byte) 0x8b, 8, 0}), "ends too early");
        assertRefused(
                vm(bootSector(1)).setVm(new Vm(MIB / 2, List.of(), null, false, Firmware.AUTO, false)), "vm.disk");
    }

    @Test
    void noDiskIsDeletedHoweverManyImagesFollowIt() throws Exception {
        List<Path> marks = new ArrayList<>();
        for (int release = 1; release <= 5; release++) {
            marks.add(leaveMarkOnDisk(release, release != 2));
        }

        Path returned = leaveMarkOnDisk(1, true);

        assertThat(marks).allMatch(Files::exists);
        assertThat(returned).hasParent(marks.get(0).getParent());
    }

    @Test
    void aFirstBootThatFailedIsRepeatedOnAFreshDiskAndItsOwnIsSetAside() throws Exception {
        Path failed = leaveMarkOnDisk(1, false);
        Path failedAgain = leaveMarkOnDisk(1, false);

        leaveMarkOnDisk(1, true);

        assertThat(List.of(failed, failedAgain)).noneMatch(Files::exists);
        assertThat(Path.of(disk() + ".failed-1").resolve(failed.getFileName())).exists();
        assertThat(Path.of(disk() + ".failed-2").resolve(failedAgain.getFileName()))
                .exists();
    }

    @Test
    void ofDisposableDisksOnlyThePresentOneAndTheOneForARollbackStay() throws Exception {
        Path first = leaveMarkOnDisk(1, true);
        leaveMarkOnDisk(2, false);
        leaveMarkOnDisk(2, true);
        leaveMarkOnDisk(1, true);
        disposable = true;
        leaveMarkOnDisk(3, false);
        Path present = leaveMarkOnDisk(3, true);

        leaveMarkOnDisk(3, true);

        assertThat(List.of(first, present)).allMatch(Files::exists);
        assertThat(disk().getParent().toFile().list()).hasSize(2);
    }

    @Test
    void aDiskGrowsNeverShrinksAndNeedsNeitherTheCacheNorItsFirstWorkspace() throws Exception {
        for (long size : List.of(2 * MIB, 4 * MIB - 1, 2 * MIB)) {
            nextGeneration();
            Execution guest = run(vm(bootSector(1))
                    .setVm(new Vm(size, List.of(), null, false, Firmware.AUTO, false))
                    .build());
            guest.cameUp();
            guest.stop(Duration.ZERO);
        }
        Path disk = disk();
        DataFolder.deleteTree(data.resolve("instances"));
        assertThat(data.resolve("cache")).isDirectory();
        DataFolder.deleteTree(data.resolve("cache"));

        GuestImage.run(disk, "qemu-img", "convert", "-O", "raw", Disks.LAYER, "seen");

        assertThat(disk.resolve("seen")).hasBinaryContent(Arrays.copyOf(bootSector(1), (int) (4 * MIB)));
    }

    @Test
    void cloudInitSeesANewInstanceOnlyWhenItsDataChanges() throws Exception {
        var vm = new Vm(null, List.of("ssh-ed25519 AAAA \"me\": #1"), null, false, Firmware.AUTO, false);

        String first = metaData(vm);
        nextGeneration();

        assertThat(first).contains("\"public-keys\":[\"ssh-ed25519 AAAA \\\"me\\\": #1\"]", "\"web-0\"");
        assertThat(metaData(new Vm(MIB, vm.getSshKeys(), null, false, Firmware.AUTO, false)))
                .isEqualTo(first);
        assertThat(metaData(new Vm(null, vm.getSshKeys(), "#cloud-config\n", false, Firmware.AUTO, false)))
                .isNotEqualTo(first);
    }

    @ParameterizedTest
    @CsvSource({"vm.qemu, no-such-qemu, qemu-system-x86", "vm.qemu, false, cannot build", "vm.qemu-img, no, qemu-utils"
    })
    void aMachineWithoutAWorkingQemuSaysWhatToInstall(String setting, String program, String advice) {
        settings.put(setting, program);
        restartWorker();

        assertThat(driver.unavailable()).get().asString().contains(advice);
    }

    private Workload.Builder vm(byte[] image) {
        return Fixtures.webApp(hub.serve("disk-" + Arrays.hashCode(image) + "-" + System.nanoTime(), image))
                .setType(WorkloadType.VM)
                .setPorts(Map.of("http", new Port(null, 80, Protocol.TCP, null)))
                .setResources(new Resources(0L, 160 * MIB));
    }

    private static Vm script(String line) {
        return new Vm(null, List.of(), "#!/bin/sh\n" + line + "\n", false, Firmware.AUTO, false);
    }

    /** An image of 1 MiB whose guest halts at once. */
    private static byte[] bootSector(int release) {
        byte[] image = Arrays.copyOf(new byte[] {(byte) 0xfa, (byte) 0xf4, (byte) release}, (int) MIB);
        image[510] = 0x55;
        image[511] = (byte) 0xaa;
        return image;
    }

    /** The usual guest as an EFI system partition, from which the firmware's shell starts Linux. */
    private byte[] uefiImage() throws IOException {
        Files.write(data.resolve("partition"), GuestImage.raw());
        Files.writeString(
                data.resolve("startup.nsh"),
                "fs0:\\linux.efi initrd=\\initrd console=ttyS0 quiet no_timer_check cryptomgr.notests\r\n");
        GuestImage.run(data, "mren", "-i", "partition", "::linux", "::linux.efi");
        GuestImage.run(data, "mcopy", "-i", "partition", "startup.nsh", "::");
        byte[] partition = Files.readAllBytes(data.resolve("partition"));
        return ByteBuffer.allocate((int) MIB + partition.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(450, (byte) 0xef)
                .putInt(454, (int) MIB / 512)
                .putInt(458, partition.length / 512)
                .putShort(510, (short) 0xaa55)
                .put((int) MIB, partition)
                .array();
    }

    private Path leaveMarkOnDisk(int release, boolean comesUp) throws Exception {
        nextGeneration();
        Execution guest = run(vm(bootSector(release))
                .setVm(new Vm(null, List.of(), null, disposable, Firmware.AUTO, false))
                .build());
        if (comesUp) {
            guest.cameUp();
        }
        guest.stop(Duration.ZERO);
        assertThat(disk()).startsWith(data.resolve("volumes").resolve(Volumes.VM_DISK));
        return Files.createTempFile(disk(), "mark", "");
    }

    private void nextGeneration() {
        GenerationId last = workspace.id();
        var id = new GenerationId(last.environment(), last.workload(), last.replica(), last.number() + 1);
        workspace = new Workspace(id, workspace.folder().resolveSibling(id.toString()));
    }

    private Path disk() throws IOException {
        return workspace.folder().resolve(Qemu.DISK).toRealPath();
    }

    private Path image() throws IOException {
        try (var files = Files.newDirectoryStream(workspace.folder(), "*.image")) {
            return files.iterator().next();
        }
    }

    private String metaData(Vm vm) throws Exception {
        Seed.write(
                new Workspace(workspace.id(), data),
                vm,
                new Variables.FileContent(requireNonNullElse(vm.getUserData(), ""), false));
        return Files.readString(data.resolve("seed/meta-data"));
    }

    private Optional<String> connect(Execution guest, String port) throws InterruptedException {
        return check(new TcpProbe(guest.endpoint(port, published(port))), Duration.ofSeconds(1))
                .fault()
                .map(Finding::summary);
    }

    private void assertRefused(Workload.Builder definition, String cause) {
        nextGeneration();
        assertThatThrownBy(() -> prepare(definition.build()))
                .isInstanceOfSatisfying(
                        StepFailure.class, failure -> assertThat(failure.code()).isEqualTo(ErrorCode.BAD_ARTIFACT))
                .hasMessageContaining(cause);
    }
}
