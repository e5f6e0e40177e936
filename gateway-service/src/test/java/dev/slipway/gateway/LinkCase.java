package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a node's name and key of its own, and closes the links that it opens. */
abstract class LinkCase extends GatewayCase {

    final String node = "n" + name;
    final ECKey key = Keys.generate();

    private final List<TestLink> links = new ArrayList<>();

    Handshake.Welcome welcome;

    @AfterEach
    void closeLinks() {
        links.forEach(TestLink::close);
    }

    TestLink call(Api gateway) {
        return kept(new TestLink(gateway));
    }

    TestLink kept(TestLink link) {
        links.add(link);
        return link;
    }

    String invite(String json) {
        return first.post("/v1/invites", json.replace('\'', '"')).expect(201).at("/token");
    }

    /** As {@link #node}, through the first gateway. */
    TestLink join() {
        TestLink link =
                call(first).hello(key, invite("{'id': '" + node + "', 'labels': {'region': 'eu'}}"), null, null);
        welcome = link.answer().welcome();
        assertThat(welcome.node()).isEqualTo(node);
        return link;
    }

    String assign(String to, Workload workload, Map<String, Long> secretVersions) {
        Generation generation = Generation.newBuilder()
                .setNumber(1)
                .setDefinition(workload)
                .setSecretVersions(secretVersions)
                .build();
        return write(
                to,
                workload.getName(),
                new Assignment(to, name, workload.getName(), 0, List.of(generation), List.of(), List.of(), null));
    }

    /** Returns the key. */
    String write(String to, String workload, Assignment assignment) {
        return writeBytes(
                to, workload, cluster.record(Topics.ASSIGNMENTS, "", assignment).value());
    }

    String writeBytes(String to, String workload, byte[] value) {
        String assigned = new AssignmentKey(to, name, workload, 0).toString();
        cluster.commit(List.of(
                new ProducerRecord<>(Topics.ASSIGNMENTS.name(), Topics.ASSIGNMENTS.partitionOf(to), assigned, value)));
        return assigned;
    }
}
