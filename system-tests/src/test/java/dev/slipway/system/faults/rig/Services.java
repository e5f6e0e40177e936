package dev.slipway.system.faults.rig;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Three brokers, a registry, two gateways and two orchestrators, each a process of its own. */
final class Services implements ControlPlane {

    final Brokers brokers;
    final Member registry;
    final List<Member> orchestrators;

    private final Path folder;
    private final int registryPort = Program.freePort();
    private final List<Integer> gatewayPorts = List.of(Program.freePort(), Program.freePort());
    private final List<Member> gateways;

    /** Where a worker without a link fetches uploads and secrets. */
    private final Cable balancer = Cable.toAnyOf(gatewayPorts);

    Services(Path folder, int directWorkers) {
        this.folder = folder;
        brokers = new Brokers(folder, directWorkers);
        registry = newRegistry();
        gateways = List.of(newGateway(0), newGateway(1));
        orchestrators = List.of(newOrchestrator(0), newOrchestrator(1));
    }

    @Override
    public List<Member> members() {
        return Stream.of(brokers.members(), List.of(registry), orchestrators, gateways)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<Member> gateways() {
        return gateways;
    }

    @Override
    public List<Integer> gatewayPorts() {
        return gatewayPorts;
    }

    @Override
    public List<String> ownNodes() {
        return List.of();
    }

    @Override
    public String token() {
        return Rig.TOKEN;
    }

    @Override
    public Map<String, Object> kafkaSettings() {
        return Map.of("bootstrap.servers", brokers.addresses());
    }

    @Override
    public Api registryApi() {
        return new Api(Rig.url(registryPort));
    }

    @Override
    public void keepDataOnSmallDisks() {
        brokers.members().forEach(broker -> broker.keepDataOnDiskOf(1024));
        gateways.forEach(gateway -> gateway.keepDataOnDiskOf(512));
    }

    @Override
    public void close() {
        members().forEach(Member::close);
        brokers.close();
        balancer.close();
    }

    /** For a process that reaches Kafka at these addresses. */
    Map<String, String> wiring(String kafka) {
        Map<String, String> variables = new HashMap<>(Rig.JAVA);
        variables.put("SPRING_KAFKA_BOOTSTRAP_SERVERS", kafka);
        variables.put("SLIPWAY_SCHEMA_REGISTRY_URL", Rig.url(registryPort));
        variables.put("SLIPWAY_NODE_CREDENTIAL", "a-credential-for-the-fault-suite-alone");
        variables.put("SLIPWAY_NODE_GATEWAY_URL", Rig.url(balancer.ports().get(0)));
        return variables;
    }

    private Member newRegistry() {
        Path own = folder.resolve("registry");
        return new Member(
                "registry",
                own,
                Member.java(RegistryMain.class, own.resolve("data"), registryPort),
                () -> Rig.answers(registryPort, "/subjects"));
    }

    private Member newGateway(int number) {
        return service(
                "gateway",
                number,
                gatewayPorts.get(number),
                "--slipway.gateway.admin-token=" + Rig.TOKEN,
                "--slipway.gateway.blob-dir=" + folder.resolve("blobs"));
    }

    private Member newOrchestrator(int number) {
        return service("orchestrator", number, Program.freePort(), Rig.NODE_TIMEOUT);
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
                () -> Rig.answers(port, "/actuator/health/readiness"));
    }
}
