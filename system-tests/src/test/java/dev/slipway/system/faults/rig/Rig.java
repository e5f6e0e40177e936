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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A real cluster on loopback: three brokers, a registry, two gateways, two orchestrators and some workers.
 */
public final class Rig implements AutoCloseable {

    /** For whatever has to outwait faults that follow each other. It says nothing about speed. */
    public static final Duration PATIENCE = Duration.ofMinutes(5);

    /** Slipway's default. */
    public static final Duration LOST_AFTER = Duration.ofSeconds(30);

    /** If it is linked, its downloads are slow enough for deltas. */
    public static final int SLOW_WORKER = 2;

    public static final String TOKEN = "a-token-for-the-fault-suite-alone";

    private static final Map<String, String> JAVA =
            Map.of("SLIPWAY_CACHE", "", "SLIPWAY_JAVA_OPTS", "-Xms128m -Xmx384m");

    private static final HttpClient PROBES = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final Path folder = Program.newFolder("faults");
    private final int registryPort = Program.freePort();
    private final List<Integer> gatewayPorts = List.of(Program.freePort(), Program.freePort());
    private final Brokers brokers;
    private final Member registry = newRegistry();
    private final List<Member> gateways;
    private final List<Member> orchestrators;
    private final List<Machine> machines;

    private Rig(int directWorkers, int linkedWorkers) {
        brokers = new Brokers(folder, directWorkers);
        gateways = List.of(newGateway(0), newGateway(1));
        orchestrators = List.of(newOrchestrator(0), newOrchestrator(1));
        machines = IntStream.range(0, directWorkers + linkedWorkers)
                .mapToObj(number -> newMachine(number, number >= directWorkers))
                .toList();
    }

    public static Rig withoutWorkers() {
        return new Rig(0, 0);
    }

    /** Nothing runs yet. Skips the test on a machine that cannot have one. */
    public static Rig prepare(int directWorkers, int linkedWorkers) {
        Tools.require(FakeClock.library().isPresent(), "Shifting a worker's clock needs libfaketime");
        SmallDisk.requirePossible();

        return new Rig(directWorkers, linkedWorkers);
    }

    /** Before the start: puts the brokers and the gateways on disks that can be filled. They are in memory. */
    public Rig withSmallDisks() {
        brokers.members().forEach(broker -> broker.keepDataOnDiskOf(1024));
        gateways.forEach(gateway -> gateway.keepDataOnDiskOf(512));
        return this;
    }

    public boolean hasSmallDisks() {
        return gateways.get(0).disk() != null;
    }

    /** All at once, so that each meets the absence of the others. Only an invite needs a gateway first. */
    public void start() {
        List<Machine> linked = machines.stream().filter(Machine::linked).toList();
        members().stream()
                .filter(member -> linked.stream().map(Machine::worker).noneMatch(member::equals))
                .forEach(Member::start);
        gateways.get(0).awaitUp();
        for (Machine machine : linked) {
            Reply invite = Patience.await("an invite")
                    .until(
                            () -> new Api(gatewayUrls().get(0))
                                    .withToken(TOKEN)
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

    public Brokers brokers() {
        return brokers;
    }

    public Member registry() {
        return registry;
    }

    public String registryUrl() {
        return url(registryPort);
    }

    public List<Member> gateways() {
        return gateways;
    }

    public Member gatewayAt(int port) {
        return gateways.get(gatewayPorts.indexOf(port));
    }

    public List<String> gatewayUrls() {
        return gatewayPorts.stream().map(Rig::url).toList();
    }

    public List<Member> orchestrators() {
        return orchestrators;
    }

    public List<Machine> machines() {
        return machines;
    }

    /** Slipway's own processes, in the order of an upgrade. */
    public List<Member> services() {
        List<Member> workers = machines.stream().map(Machine::worker).toList();
        return Stream.of(orchestrators, workers, gateways).flatMap(List::stream).toList();
    }

    public List<Member> members() {
        return Stream.of(brokers.members(), List.of(registry), services())
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void close() {
        members().forEach(Member::close);
        machines.forEach(Machine::close);
        brokers.close();
    }

    private Member newRegistry() {
        Path own = folder.resolve("registry");
        return new Member(
                "registry",
                own,
                Member.java(RegistryMain.class, own.resolve("data"), registryPort),
                () -> answers(registryPort, "/subjects"));
    }

    private Member newGateway(int number) {
        return service(
                "gateway",
                number,
                gatewayPorts.get(number),
                "--slipway.gateway.admin-token=" + TOKEN,
                "--slipway.gateway.blob-dir=" + folder.resolve("blobs"));
    }

    private Member newOrchestrator(int number) {
        // Soon enough for a long fault to move instances.
        return service("orchestrator", number, Program.freePort(), "--slipway.orchestrator.node-timeout=35s");
    }

    private Member service(String kind, int number, int port, String... settings) {
        Path own = folder.resolve(kind + "-" + number);
        List<String> arguments = new ArrayList<>(List.of(
                kind,
                "--server.address=127.0.0.1",
                "--server.port=" + port,
                "--slipway." + kind + ".data-dir=" + own.resolve("data")));
        arguments.addAll(List.of(settings));
        return new Member(
                kind + "-" + number,
                own,
                Program.command(wiring(brokers.addresses()), arguments),
                () -> answers(port, "/actuator/health/readiness"));
    }

    private Machine newMachine(int number, boolean linked) {
        String name = "worker-" + number;
        Path own = folder.resolve(name);
        var disk = new SmallDisk(own.resolve("disk"), 48);
        var clock = new FakeClock(own.resolve("clock"));
        Cable cable = linked ? Cable.toAnyOf(gatewayPorts) : brokers.cable(number);
        int port = Program.freePort();
        ProcessBuilder command = Program.command(
                linked ? JAVA : wiring(addresses(cable.ports())),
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

    private Map<String, String> wiring(String kafka) {
        Map<String, String> variables = new HashMap<>(JAVA);
        variables.put("SPRING_KAFKA_BOOTSTRAP_SERVERS", kafka);
        variables.put("SLIPWAY_SCHEMA_REGISTRY_URL", registryUrl());
        variables.put("SLIPWAY_NODE_CREDENTIAL", "a-credential-for-the-fault-suite-alone");
        variables.put("SLIPWAY_NODE_GATEWAY_URL", url(gatewayPorts.get(0)));
        return variables;
    }

    private static boolean answers(int port, String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url(port) + path))
                .timeout(Duration.ofSeconds(15))
                .build();
        return PROBES.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                .handle((answer, failure) -> failure == null && answer.statusCode() == 200)
                .join();
    }

    private static String url(int port) {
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
