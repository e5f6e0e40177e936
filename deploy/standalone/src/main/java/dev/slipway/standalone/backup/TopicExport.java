package dev.slipway.standalone.backup;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.store.Position;
import dev.slipway.schemas.store.StoredHome;
import dev.slipway.schemas.store.StoredPosition;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.standalone.CannotRunException;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Copies the topics as of one checkpoint: the present value of each key, and the inputs that are still to be processed. */
final class TopicExport {

    private static final List<Topic<?>> INPUTS =
            List.of(Topics.REQUESTS, Topics.STAGE_EVENTS, Topics.FLEET_CHANGES, Topics.HEARTBEATS);

    private record Key(int partition, String text) {
        static Key of(ConsumerRecord<String, byte[]> record) {
            return new Key(record.partition(), requireNonNullElse(record.key(), ""));
        }
    }

    private final KafkaClient kafka;
    private final WriterSchemas schemas;
    private final BackupWriter writer;
    private final Map<String, Integer> changelogs = new TreeMap<>();
    private final Map<TopicPartition, StoredPosition> positions = new HashMap<>();
    private final Set<String> nodesWithVolumes = new TreeSet<>();
    private int records;
    private int unreadable;
    private boolean missedAny;

    TopicExport(KafkaClient kafka, WriterSchemas schemas, BackupWriter writer) {
        this.kafka = kafka;
        this.schemas = schemas;
        this.writer = writer;
    }

    /** Returns false if what it has copied may not fit together. */
    boolean copy(Checkpoint checkpoint) throws IOException, InterruptedException {
        for (String changelog : Topics.CHANGELOGS) {
            changelogs.put(changelog, kafka.partitionsOf(List.of(changelog)).size());
            copyLatest(changelog);
        }
        for (Topic<?> input : INPUTS) {
            copyUnprocessed(input.name(), checkpoint);
        }
        // The orchestrator processes none of it, so that is all.
        copyUnprocessed(Topics.AUDIT.name(), checkpoint);
        for (Topic<?> topic : Topics.ALL) {
            if (topic.compacted()) {
                copyLatest(topic.name());
            }
        }
        for (var schema : schemas.all().entrySet()) {
            writer.addSchema(schema.getKey(), schema.getValue());
        }
        return !missedAny && Checkpoint.now(kafka).equals(Optional.of(checkpoint));
    }

    Map<String, Integer> changelogs() {
        return changelogs;
    }

    List<String> nodesWithVolumes() {
        return List.copyOf(nodesWithVolumes);
    }

    int records() {
        return records;
    }

    int unreadable() {
        return unreadable;
    }

    /** As compaction would leave it, so that no pruned plan or removed secret is in the file. */
    private void copyLatest(String topic) throws IOException, InterruptedException {
        Map<TopicPartition, Long> ends = kafka.ends(kafka.partitionsOf(List.of(topic)));
        Map<Key, Long> latest = new HashMap<>();
        kafka.read(Map.of(), ends, record -> {
            if (record.value() == null) {
                latest.remove(Key.of(record));
            } else {
                latest.put(Key.of(record), record.offset());
            }
        });
        writer.addTopic(
                topic,
                out -> kafka.read(Map.of(), ends, record -> {
                    if (latest.remove(Key.of(record), record.offset())) {
                        save(record, out);
                    }
                }));
        missedAny |= !latest.isEmpty();
    }

    private void copyUnprocessed(String topic, Checkpoint checkpoint) throws IOException, InterruptedException {
        Map<TopicPartition, Long> ends = kafka.ends(kafka.partitionsOf(List.of(topic)));
        writer.addTopic(
                topic,
                out -> kafka.read(checkpoint.processed(), ends, record -> {
                    if (!wasTaken(record)) {
                        save(record, out);
                    }
                }));
    }

    /** The orchestrator's own rule, for when Kafka has forgotten its offsets. */
    private boolean wasTaken(ConsumerRecord<String, byte[]> record) {
        StoredPosition last = positions.get(new TopicPartition(record.topic(), record.partition()));
        return last != null
                && record.offset() <= last.getOffset()
                && record.timestamp() <= last.getTime().toEpochMilli();
    }

    private void save(ConsumerRecord<String, byte[]> record, DataOutputStream out) throws IOException {
        Optional<SavedRecord> saved = schemas.unwrap(record);
        if (Topics.CHANGELOGS.contains(record.topic())) {
            note(saved.orElseThrow(() -> new CannotRunException(
                    "The orchestrator's record %s cannot be read by this release, so no backup was made."
                            .formatted(record.key()))));
        }
        if (saved.isPresent()) {
            saved.get().write(out);
            records++;
        } else {
            unreadable++;
        }
    }

    private void note(SavedRecord stored) {
        String[] key = stored.key().split("/", 2);
        if (key[0].equals(Position.TABLE.name())) {
            positions.put(new TopicPartition(key[1], stored.partition()), schemas.decode(StoredPosition.class, stored));
        } else if (key[0].equals(Tables.VOLUME_LOCATIONS.name())) {
            nodesWithVolumes.add(schemas.decode(StoredHome.class, stored).getNode());
        }
    }
}
