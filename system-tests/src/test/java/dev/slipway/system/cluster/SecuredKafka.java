package dev.slipway.system.cluster;

import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.tools.AclCommand;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.Transferable;

/** A broker in a container. Its clients need TLS and SCRAM, and may do only what {@code deploy/kafka/grant} allows. */
final class SecuredKafka implements AutoCloseable {

    static final String OTHER_TOPIC = "another.team";

    private final int port = Program.freePort();
    private final int innerPort = Program.freePort();
    private final Certificates certificates;
    private final GenericContainer<?> container;
    private final Admin admin = Admin.create(Map.of("bootstrap.servers", "127.0.0.1:" + innerPort));

    SecuredKafka(String image, Certificates certificates) throws IOException {
        this.certificates = certificates;
        String users = Stream.of(Account.values())
                .map(account -> "--add-scram 'SCRAM-SHA-512=[name=%s,password=%s]'"
                        .formatted(account.user(), account.password()))
                .collect(Collectors.joining(" "));
        String java = "java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp '/opt/kafka/libs/*'";
        String script = """
                %1$s kafka.tools.StorageTool format -c /etc/broker.properties --cluster-id=%2$s %3$s &&
                exec %1$s kafka.Kafka /etc/broker.properties
                """.formatted(java, Uuid.randomUuid(), users);
        container = Podman.container(image, broker -> answers())
                .withCopyToContainer(Transferable.of(settings()), "/etc/broker.properties")
                .withCopyToContainer(
                        Transferable.of(
                                Files.readString(certificates.key()) + Files.readString(certificates.certificate())),
                        "/etc/broker.pem")
                .withCreateContainerCmdModifier(
                        command -> command.withEntrypoint("sh", "-c").withCmd(script));
    }

    int port() {
        return port;
    }

    /** Of a super user. */
    Admin admin() {
        return admin;
    }

    /** Returns once each account has the ACLs of its role. */
    void start() throws InterruptedException, ExecutionException {
        container.start();
        Stream.of(Account.values()).forEach(account -> grant(account, "127.0.0.1:" + innerPort));
        // The broker applies changes in order, so it has the ACLs once it has this topic.
        admin.createTopics(List.of(new NewTopic(OTHER_TOPIC, 1, (short) 1)))
                .all()
                .get();
        Patience.await("the broker has the ACLs")
                .until(() -> admin.listTopics().names().get().contains(OTHER_TOPIC));
    }

    Map<String, Object> clientOf(Account account) {
        return new HashMap<>(Map.of(
                "bootstrap.servers",
                "127.0.0.1:" + port,
                "security.protocol",
                "SASL_SSL",
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                certificates.ca().toString(),
                "sasl.mechanism",
                "SCRAM-SHA-512",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
                        .formatted(account.user(), account.password())));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        container.stop();
    }

    private boolean answers() {
        return admin.describeCluster(new DescribeClusterOptions().timeoutMs(1000))
                .nodes()
                .toCompletionStage()
                .handle((brokers, fault) -> fault == null && !brokers.isEmpty())
                .toCompletableFuture()
                .join();
    }

    /** Gives the script's calls to the code of kafka-acls.sh in this JVM, which spares one JVM for each. */
    static void grant(Account account, String server) {
        String calls = new Command(
                        Program.newFolder("grant"),
                        Program.installed("deploy/kafka/grant"),
                        Map.of("KAFKA_ACLS", "echo"))
                .run(account.user(), "User:" + account.user(), "--bootstrap-server", server);
        Exit.setExitProcedure((code, message) -> {
            throw new AssertionError("kafka-acls.sh failed: " + message);
        });
        try {
            calls.lines().forEach(call -> AclCommand.main(call.split(" ")));
        } finally {
            Exit.resetExitProcedure();
        }
    }

    private String settings() {
        return """
                process.roles=broker,controller
                node.id=1
                log.dirs=/tmp/kafka
                listeners=CLIENTS://127.0.0.1:%1$d,INNER://127.0.0.1:%2$d,CONTROLLER://127.0.0.1:%3$d
                listener.security.protocol.map=CLIENTS:SASL_SSL,INNER:PLAINTEXT,CONTROLLER:PLAINTEXT
                inter.broker.listener.name=INNER
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:%3$d
                ssl.keystore.type=PEM
                ssl.keystore.location=/etc/broker.pem
                sasl.enabled.mechanisms=SCRAM-SHA-512
                listener.name.clients.scram-sha-512.sasl.jaas.config=\
                org.apache.kafka.common.security.scram.ScramLoginModule required;
                authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
                super.users=User:ANONYMOUS
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                group.initial.rebalance.delay.ms=0
                log.cleaner.dedupe.buffer.size=4194304
                log.index.size.max.bytes=1048576
                """.formatted(port, innerPort, Program.freePort());
    }
}
