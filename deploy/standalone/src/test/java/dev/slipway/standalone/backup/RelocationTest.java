package dev.slipway.standalone.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredPosition;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.wire.AvroBytes;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class RelocationTest {

    private static final String CHANGELOG = Topics.CHANGELOGS.get(0);

    private final Topic<Assignment> assignments = new TopicSettings(null, null, 5, Map.of()).assignments();
    private final Relocation relocation = new Relocation(assignments);

    @BeforeAll
    static void trust() {
        AvroBytes.trustGeneratedClasses();
    }

    @Test
    void anAssignmentGoesToItsNodesPartitionInTheTarget() {
        assertThat(move(
                        assignments.name(),
                        "edge-1/shop/web/0",
                        Assignment.newBuilder().build()))
                .map(Relocation.Relocated::partition)
                .contains(assignments.partitionOf("edge-1"));
    }

    @Test
    void offsetsOfTheOldTopicsAreForgotten() {
        var stored = StoredEnvironment.newBuilder().setVersion(7);
        var shown = EnvironmentView.newBuilder()
                .setStatus(EnvironmentStatus.newBuilder().build());

        assertThat(moved(
                        CHANGELOG,
                        StoredEnvironment.newBuilder(stored)
                                .setRequestOffset(40)
                                .build()))
                .isEqualTo(stored.build());
        assertThat(moved(
                        Topics.VIEWS.name(),
                        View.newBuilder()
                                .setEnvironment(EnvironmentView.newBuilder(shown)
                                        .setRequestOffset(40)
                                        .build())
                                .build()))
                .isEqualTo(View.newBuilder().setEnvironment(shown.build()).build());
        assertThat(moved(
                        Topics.VIEWS.name(),
                        View.newBuilder().setPrunedThrough(40L).build()))
                .isEqualTo(View.newBuilder().setPrunedThrough(-1L).build());
        assertThat(move(CHANGELOG, "position/slipway.requests", new StoredPosition(40L, Instant.EPOCH)))
                .isEmpty();
    }

    @Test
    void noRecordHasAnOffsetOrAPartitionThatARestoreDoesNotKnowOf() {
        Set<String> fields = new TreeSet<>();
        Stream.<Class<? extends SpecificRecord>>concat(
                        Relocation.STORED.types().stream(),
                        Topics.ALL.stream()
                                .filter(topic -> !topic.equals(Topics.DEAD_LETTERS))
                                .map(Topic::type))
                .forEach(type -> collectFields(AvroBytes.schemaOf(type), fields));

        assertThat(fields)
                .filteredOn(field -> field.matches("(?i).*\\..*(offset|partition|through).*"))
                .containsExactlyInAnyOrder(
                        "EnvironmentView.requestOffset",
                        "StoredEnvironment.requestOffset",
                        "StoredPosition.offset",
                        "View.prunedThrough");
    }

    @Test
    void aRecordOfAnEarlierReleaseIsReadWithItsOwnSchema() {
        Schema earlier = SchemaBuilder.record(StoredEnvironment.class.getName())
                .fields()
                .requiredLong("version")
                .endRecord();
        byte[] seven = {14};

        assertThat(relocation.of(CHANGELOG, new SavedRecord(3, "environment/shop", 1, seven), earlier))
                .contains(new Relocation.Relocated(
                        3, StoredEnvironment.newBuilder().setVersion(7).build()));
    }

    private SpecificRecord moved(String topic, SpecificRecord value) {
        return move(topic, "key", value).orElseThrow().value();
    }

    private Optional<Relocation.Relocated> move(String topic, String key, SpecificRecord value) {
        return relocation.of(topic, new SavedRecord(11, key, 1, AvroBytes.encode(value)), value.getSchema());
    }

    private static void collectFields(Schema schema, Set<String> fields) {
        switch (schema.getType()) {
            case RECORD ->
                schema.getFields().stream()
                        .filter(field -> fields.add(schema.getName() + "." + field.name()))
                        .forEach(field -> collectFields(field.schema(), fields));
            case UNION -> schema.getTypes().forEach(branch -> collectFields(branch, fields));
            case ARRAY -> collectFields(schema.getElementType(), fields);
            case MAP -> collectFields(schema.getValueType(), fields);
            default -> {}
        }
    }
}
