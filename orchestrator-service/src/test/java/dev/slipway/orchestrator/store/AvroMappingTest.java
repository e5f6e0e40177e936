package dev.slipway.orchestrator.store;

import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.build;
import static dev.slipway.orchestrator.simulation.Workloads.database;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.plan.Blueprint;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.SourceKind;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.plan.WorkloadType;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Stage;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AvroMappingTest {

    static {
        AvroBytes.trustGeneratedClasses();
    }

    /** A field that the core lacked would be lost whenever it wrote that record again. */
    @Test
    void theCoreKnowsEveryFieldButThoseThatItHasNoUseFor() {
        Map<String, List<String>> unmapped = new TreeMap<>();
        Stream.concat(AvroMapping.STORED.keySet().stream(), AvroMapping.ON_TOPICS.keySet().stream())
                .forEach(type -> unmapped.put(
                        AvroMapping.avroTypeOf(type).getSimpleName(),
                        AvroMapping.mappingOf(type).unmappedFields()));
        unmapped.values().removeIf(List::isEmpty);
        unmapped.remove("View");

        assertThat(unmapped)
                .isEqualTo(Map.of(
                        "Generation",
                        List.of("sealedSecrets"),
                        "StageEvent",
                        List.of("deploymentId", "runId"),
                        "FleetChange",
                        List.of("echo"),
                        "StoredClock",
                        List.of("lastTickAt")));
    }

    @Test
    void itKnowsEverySymbolThatANodeOrAPlanCanHave() {
        assertThat(Stream.of(Stage.values(), ErrorCode.values(), SourceKind.values(), WorkloadType.values())
                        .map(Arrays::toString))
                .containsExactlyElementsOf(Stream.of(
                                dev.slipway.schemas.status.Stage.values(),
                                dev.slipway.schemas.status.ErrorCode.values(),
                                dev.slipway.schemas.plan.SourceKind.values(),
                                dev.slipway.schemas.plan.WorkloadType.values())
                        .map(Arrays::toString)
                        .toList());
    }

    @ParameterizedTest
    @EnumSource(dev.slipway.schemas.plan.WorkloadType.class)
    void itsRulesOnPlansAreThoseOfGatewaysAndNodes(dev.slipway.schemas.plan.WorkloadType type) {
        var avro = database("db", 1)
                .setType(type)
                .setArtifact(artifact(build(1), "app"))
                .setSecrets(Map.of("A", "a"))
                .setEnv(Map.of("B", "${secret:b}"))
                .setFiles(Map.of("c", "${secret:c}"))
                .build();
        avro.getArtifact().setAuth("d");
        Workload workload = AvroMapping.fromAvro(Workload.class, avro);

        assertThat(AvroMapping.toAvro(workload)).isEqualTo(avro);
        assertThat(workload.volumeNames()).containsExactlyElementsOf(Volumes.of(avro));
        assertThat(workload.heldSecretNames()).isEqualTo(SecretNames.held(avro));
        assertThat(workload.secretNames()).isEqualTo(SecretNames.all(avro));
        assertThat(Blueprint.asWritten(Plan.of(List.of(workload))).interests())
                .extracting(interest -> interest.artifact() + interest.place() + interest.written())
                .isEqualTo(Sources.interests(new dev.slipway.schemas.plan.Plan(List.of(avro), null)).stream()
                        .map(interest -> interest.getArtifact() + interest.getPlace() + interest.getWritten())
                        .toList());
        for (var kind : dev.slipway.schemas.plan.SourceKind.values()) {
            assertThat(SourceKind.valueOf(kind.name()).suits(workload.type())).isEqualTo(Sources.suits(kind, type));
        }
    }
}
