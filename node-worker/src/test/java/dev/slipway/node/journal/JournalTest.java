package dev.slipway.node.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.Fixtures;
import dev.slipway.node.NodeSettings;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.journal.WorkerIdentity;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {

    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    @TempDir
    Path folder;

    private final GenerationEntry entry = entryOf(Fixtures.workload().build());

    @Test
    void theIncarnationGrowsWhenTheClockIsSetBackAndWhenTheFolderIsWiped() throws IOException {
        Journal first = open("edge", NOW);
        Journal setBack = open("edge", NOW.minusSeconds(3600));
        DataFolder.deleteTree(folder.resolve("journal"));
        Journal wiped = open("edge", NOW.plusSeconds(1));

        assertThat(setBack.incarnation()).isGreaterThan(first.incarnation()).isLessThan(wiped.incarnation());
        assertThat(setBack.workerId()).isEqualTo(first.workerId()).isNotEqualTo(wiped.workerId());
    }

    @Test
    void anInterruptDoesNotCutAWriteShort() throws IOException {
        Journal journal = open("edge", NOW);

        Thread.currentThread().interrupt();
        journal.save(entry);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(open("edge", NOW).entries()).containsExactly(entry);
    }

    @Test
    void aDamagedFileIsSetAsideAndTheOthersAreRead() throws IOException {
        Journal journal = open("edge", NOW);
        journal.save(entry);
        Path damaged = Files.writeString(folder.resolve("journal/generations/shop.db.0.1.avro"), "Obj");

        assertThat(journal.entries()).containsExactly(entry);
        assertThat(Path.of(damaged + ".damaged")).hasContent("Obj");
    }

    @Test
    void aFileOfAReleaseWithOtherFieldsIsRead() throws IOException {
        Schema other = SchemaBuilder.record(WorkerIdentity.class.getName())
                .fields()
                .requiredString("colour")
                .requiredString("workerId")
                .endRecord();
        Path file = Files.createDirectories(folder.resolve("journal")).resolve("worker.avro");
        try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(other))) {
            writer.create(other, file.toFile())
                    .append(new GenericRecordBuilder(other)
                            .set("colour", "red")
                            .set("workerId", "w1")
                            .build());
        }

        assertThat(open("edge", NOW).workerId()).isEqualTo("w1");
    }

    @Test
    void aFolderWithAnotherNodesWorkloadsIsRefused() throws IOException {
        open("edge", NOW).save(entry);

        assertThatThrownBy(() -> open("typo", NOW)).hasMessageContainingAll("typo", "edge");
    }

    @Test
    void deletingATreeFollowsNoLink() throws IOException {
        Path kept = Files.writeString(
                Files.createDirectories(folder.resolve("volume")).resolve("data"), "precious");
        Path work = Files.createDirectories(folder.resolve("work"));
        Files.createSymbolicLink(work.resolve("link"), kept.getParent());

        DataFolder.deleteTree(work);

        assertThat(work).doesNotExist();
        assertThat(kept).hasContent("precious");
    }

    private static GenerationEntry entryOf(Workload definition) {
        return GenerationEntry.newBuilder()
                .setEnvironment("shop")
                .setGeneration(Generation.newBuilder().setDefinition(definition).build())
                .build();
    }

    private Journal open(String node, Instant now) throws IOException {
        NodeSettings settings = Fixtures.settings(folder, "id", node);
        try (var data = new DataFolder(settings)) {
            return new Journal(data, settings, Clock.fixed(now, ZoneOffset.UTC));
        }
    }
}
