package dev.slipway.system.faults.rig;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.Uuid;

/**
 * Three Kafka brokers that are also the controllers. Their timeouts are Kafka's defaults. Each worker has a listener of
 * its own on every broker, advertised at the near end of its {@link Cable}.
 */
public final class Brokers implements AutoCloseable {

    private static final int COUNT = 3;

    private final List<Integer> ports = freePorts();
    private final List<Integer> controllerPorts = freePorts();
    private final List<List<Integer>> workerPorts;
    private final List<Cable> cables;
    private final List<Member> members;
    private final Admin admin;

    Brokers(Path folder, int workers) {
        workerPorts = Stream.generate(Brokers::freePorts).limit(workers).toList();
        cables = workerPorts.stream().map(Cable::new).toList();
        String cluster = Uuid.randomUuid().toString();
        members = IntStream.range(0, COUNT)
                .mapToObj(id -> member(id, folder.resolve("broker-" + id), cluster))
                .toList();
        admin = Admin.create(Map.of("bootstrap.servers", addresses(), "request.timeout.ms", 3_000));
    }

    public List<Member> members() {
        return members;
    }

    public String addresses() {
        return Rig.addresses(ports);
    }

    public Admin admin() {
        return admin;
    }

    Cable cable(int worker) {
        return cables.get(worker);
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        members.forEach(Member::close);
        cables.forEach(Cable::close);
    }

    private Member member(int id, Path folder, String cluster) {
        Path file = folder.resolve("server.properties");
        var member =
                new Member("broker-" + id, folder, Member.java(BrokerMain.class, file, cluster), () -> isInSync(id));
        Unchecked.get(() -> Files.writeString(file, settings(id, folder.resolve("data"))));
        return member;
    }

    private String settings(int id, Path data) {
        String own = "PLAINTEXT://" + Rig.address(ports.get(id));
        var listeners = new StringBuilder(own + ",CONTROLLER://" + Rig.address(controllerPorts.get(id)));
        var advertised = new StringBuilder(own);
        var protocols = new StringBuilder("PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT");
        for (int worker = 0; worker < cables.size(); worker++) {
            String name = ",WORKER" + worker;
            listeners.append(name + "://" + Rig.address(workerPorts.get(worker).get(id)));
            advertised.append(
                    name + "://" + Rig.address(cables.get(worker).ports().get(id)));
            protocols.append(name + ":PLAINTEXT");
        }
        String voters = IntStream.range(0, COUNT)
                .mapToObj(voter -> voter + "@" + Rig.address(controllerPorts.get(voter)))
                .collect(Collectors.joining(","));
        return """
            process.roles=broker,controller
            node.id=%d
            log.dirs=%s
            listeners=%s
            advertised.listeners=%s
            listener.security.protocol.map=%s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=%s
            default.replication.factor=3
            auto.create.topics.enable=false
            # The defaults are sized for a machine of the broker's own.
            offsets.topic.num.partitions=3
            transaction.state.log.num.partitions=3
            log.cleaner.dedupe.buffer.size=4194304
            log.index.size.max.bytes=1048576
            num.network.threads=1
            num.io.threads=2
            """.formatted(id, data, listeners, advertised, protocols, voters);
    }

    /** Whether it has joined, and holds all that it should. Only then may another broker be taken away. */
    private boolean isInSync(int id) {
        try {
            Set<String> topics = within(
                    admin.listTopics(new ListTopicsOptions().listInternal(true)).names());
            return within(admin.describeCluster().nodes()).stream().anyMatch(broker -> broker.id() == id)
                    && within(admin.describeTopics(topics).allTopicNames()).values().stream()
                            .flatMap(topic -> topic.partitions().stream())
                            .allMatch(partition -> partition.isr().stream().anyMatch(broker -> broker.id() == id));
        } catch (IllegalStateException noAnswer) {
            return false;
        }
    }

    private static <T> T within(Future<T> answer) {
        return Unchecked.get(() -> answer.get(5, TimeUnit.SECONDS));
    }

    private static List<Integer> freePorts() {
        return Stream.generate(Program::freePort).limit(COUNT).toList();
    }
}
