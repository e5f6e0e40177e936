package dev.slipway.system.faults.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Reply;
import dev.slipway.system.harness.SmallDisk;
import dev.slipway.system.harness.Tools;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A real installation on loopback: a {@link ControlPlane} and some workers. */
public final class Rig implements AutoCloseable {

    /** For whatever has to outwait faults that follow each other. It says nothing about speed. */
    public static final Duration PATIENCE = Duration.ofMinutes(5);

    /** Slipway's default. */
    public static final Duration LOST_AFTER = Duration.ofSeconds(30);

    /** The admin's, where the services are separate. */
    public static final String TOKEN = "a-token-for-the-fault-suite-alone";

    /** Soon enough for a long fault to move instances. */
    static final String NODE_TIMEOUT = "--slipway.orchestrator.node-timeout=35s";

    static final Map<String, String> JAVA = Map.of("SLIPWAY_CACHE", "", "SLIPWAY_JAVA_OPTS", "-Xms128m -Xmx384m");

    /** If it is linked, its downloads are slow enough for deltas. */
    public static final int SLOW_WORKER = 2;

    private static final HttpClient PROBES = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final Path folder = Program.newFolder("faults");
    private final ControlPlane plane;
    private final List<Machine> machines;
    private Optional<Machine> containerHost = Optional.empty();

    private Rig(Function<Path, ControlPlane> planeIn, int directWorkers, int linkedWorkers) {
        plane = planeIn.apply(folder);
        machines = IntStream.range(0, directWorkers + linkedWorkers)
                .mapToObj(number -> newMachine(number, number >= directWorkers))
                .toList();
    }

    public static Rig withoutWorkers() {
        return new Rig(folder -> new Services(folder, 0), 0, 0);
    }

    /** Nothing runs yet. Skips the test on a machine that cannot have one. */
    public static Rig prepare(int directWorkers, int linkedWorkers) {
        requireTools();
        return new Rig(folder -> new Services(folder, directWorkers), directWorkers, linkedWorkers);
    }

    /** The same with {@code slipway up} in place of the separate services. */
    public static Rig prepareAroundUp(int linkedWorkers) {
        requireTools();
        return new Rig(Up::new, 0, linkedWorkers);
    }

    /** Before the start: puts the control plane on disks that can be filled. */
    public Rig withSmallDisks() {
        plane.keepDataOnSmallDisks();
        return this;
    }

    /** Before the start: adds a linked worker for containers alone. Podman needs the real disk, users and clock. */
    public Rig withContainerHost() {
        Path own = folder.resolve("docks");
        int port = Program.freePort();
        ProcessBuilder command = Program.command(
                JAVA,
                List.of(
                        "node",
                        "--id=docks",
                        "--slipway.node.transfer.allowed-hosts=127.0.0.1",
                        "--data=" + own.resolve("data"),
                        "--slipway.node.monitor.port=" + port));
        var worker = new Member("docks", own, command, () -> answers(port, "/actuator/health/liveness"));
        containerHost = Optional.of(new Machine(worker, Cable.toAnyOf(plane.gatewayPorts()), null, null, true));
        return this;
    }

    public boolean hasSmallDisks() {
        return gateways().get(0).disk() != null;
    }

    public boolean hasSeparateServices() {
        return plane instanceof Services;
    }

    /** All at once, so that each meets the absence of the others. Only an invite needs a gateway first. */
    public void start() {
        List<Machine> linked = allMachines().stream().filter(Machine::linked).toList();
        members().stream()
                .filter(member -> linked.stream().map(Machine::worker).noneMatch(member::equals))
                .forEach(Member::start);
        gateways().get(0).awaitUp();
        for (Machine machine : linked) {
            Reply invite = Patience.await("an invite")
                    .until(
                            () -> new Api(gatewayUrls().get(0))
                                    .withToken(plane.token())
                                    .post("/v1/invites", Map.of("id", machine.name())),
                            reply -> reply.status() == 201);
            machine.worker()
                    .addArguments(
                            "--join=" + url(machine.cable().ports().get(0)),
                            "--invite=" + invite.json().required("token").asString());
            machine.worker().start();
        }
        members().forEach(Member::awaitUp);
    }

    public Path folder() {
        return folder;
    }

    public ControlPlane plane() {
        return plane;
    }

    public Brokers brokers() {
        return separate().brokers;
    }

    public Member registry() {
        return separate().registry;
    }

    public List<Member> orchestrators() {
        return separate().orchestrators;
    }

    public List<Member> gateways() {
        return plane.gateways();
    }

    public Member gatewayAt(int port) {
        return gateways().get(plane.gatewayPorts().indexOf(port));
    }

    public List<String> gatewayUrls() {
        return plane.gatewayPorts().stream().map(Rig::url).toList();
    }

    /** Those that run processes. Each has a small disk and a fake clock. */
    public List<Machine> machines() {
        return machines;
    }

    public Optional<Machine> containerHost() {
        return containerHost;
    }

    public List<Machine> allMachines() {
        return Stream.concat(machines.stream(), containerHost.stream()).toList();
    }

    /** Slipway's own processes, in the order of an upgrade. */
    public List<Member> services() {
        return Stream.of(orchestrators(), workers(), gateways())
                .flatMap(List::stream)
                .toList();
    }

    public List<Member> members() {
        return Stream.concat(plane.members().stream(), workers().stream()).toList();
    }

    @Override
    public void close() {
        allMachines().forEach(Machine::close);
        plane.close();
        // A proxy outlives its worker.
        ProcessHandle.allProcesses()
                .filter(process ->
                        process.info().commandLine().orElse("").contains("dev.slipway.proxy.Proxy " + folder))
                .forEach(ProcessHandle::destroyForcibly);
    }

    private static void requireTools() {
        Tools.require(FakeClock.library().isPresent(), "Shifting a worker's clock needs libfaketime");
        SmallDisk.requirePossible();
    }

    private Services separate() {
        return (Services) plane;
    }

    private List<Member> workers() {
        return allMachines().stream().map(Machine::worker).toList();
    }

    private Machine newMachine(int number, boolean linked) {
        String name = "worker-" + number;
        Path own = folder.resolve(name);
        var disk = new SmallDisk(own.resolve("disk"), 48);
        var clock = new FakeClock(own.resolve("clock"));
        Cable cable = linked ? Cable.toAnyOf(plane.gatewayPorts()) : brokers().cable(number);
        int port = Program.freePort();
        ProcessBuilder command = Program.command(
                linked ? JAVA : separate().wiring(addresses(cable.ports())),
                List.of(
                        "node",
                        "--id=" + name,
                        "--data=" + own.resolve("disk/data"),
                        "--slipway.node.allow-processes=true",
                        "--slipway.node.allow-containers=false",
                        "--slipway.node.use-cgroups=false",
                        "--slipway.node.monitor.port=" + port,
                        "--slipway.node.transfer.cache-size=8MB",
                        "--slipway.node.transfer.keep-free=1MB",
                        "--slipway.node.unpack.keep-free=1MB"));
        if (linked && number == SLOW_WORKER) {
            command.command().add("--slipway.node.transfer.rate=256KB");
        }
        command.command().addAll(0, disk.entrance());
        command.environment().putAll(clock.variables());
        var worker = new Member(name, own, command, () -> answers(port, "/actuator/health/liveness"));
        return new Machine(worker, cable, disk, clock, linked);
    }

    static boolean answers(int port, String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url(port) + path))
                .timeout(Duration.ofSeconds(15))
                .build();
        return PROBES.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                .handle((answer, failure) -> failure == null && answer.statusCode() == 200)
                .join();
    }

    static String url(int port) {
        return "http://" + address(port);
    }

    static String address(int port) {
        return "127.0.0.1:" + port;
    }

    static String addresses(List<Integer> ports) {
        return ports.stream().map(Rig::address).collect(Collectors.joining(","));
    }

    static void run(String... command) {
        assertThat(Tools.succeeds(command)).as(String.join(" ", command)).isTrue();
    }
}
