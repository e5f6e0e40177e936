package dev.slipway.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

class FormatsCanGrowTest {

    @Test
    void everyEnumHasADefaultSymbol() {
        assertThat(schemasOnTopics())
                .filteredOn(schema -> schema.getType() == Schema.Type.ENUM)
                .isNotEmpty()
                .allSatisfy(schema ->
                        assertThat(schema.getEnumDefault()).as(schema.getName()).isNotNull());
    }

    @Test
    void aUnionOnlyEverMakesATypeNullable() {
        assertThat(schemasOnTopics())
                .filteredOn(Schema::isUnion)
                .isNotEmpty()
                .allMatch(union -> union.isNullable() && union.getTypes().size() == 2);
    }

    @Test
    void aWorkloadOfDefaultsSurvivesARoundTrip() {
        AvroBytes.trustGeneratedClasses();
        Workload workload = Workload.newBuilder().setName("web").build();

        assertThat(AvroBytes.decode(Workload.class, AvroBytes.encode(workload))).isEqualTo(workload);
        assertThat(workload.getHealth().getStartTimeoutMillis()).isEqualTo(300_000);
    }

    private static Set<Schema> schemasOnTopics() {
        Set<Schema> found = new LinkedHashSet<>();
        Topics.ALL.forEach(topic -> collect(AvroBytes.schemaOf(topic.type()), found));
        return found;
    }

    private static void collect(Schema schema, Set<Schema> found) {
        found.add(schema);
        switch (schema.getType()) {
            case RECORD -> schema.getFields().forEach(field -> collect(field.schema(), found));
            case UNION -> schema.getTypes().forEach(type -> collect(type, found));
            case ARRAY -> collect(schema.getElementType(), found);
            case MAP -> collect(schema.getValueType(), found);
            default -> {}
        }
    }
}
