package dev.slipway.orchestrator.streams;

import dev.slipway.schemas.topic.Topics;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;

/** The stage events of a stream thread's last poll, so that one pass can serve all that an environment has among them. */
final class WaitingEvents {

    /** By environment. */
    private static final ThreadLocal<Map<String, Long>> lastOffsets = ThreadLocal.withInitial(HashMap::new);

    private WaitingEvents() {}

    static void polled(ConsumerRecords<byte[], byte[]> records) {
        Map<String, Long> offsets = lastOffsets.get();
        offsets.clear();
        for (ConsumerRecord<byte[], byte[]> event : records.records(Topics.STAGE_EVENTS.name())) {
            if (event.key() != null) {
                offsets.put(new String(event.key(), StandardCharsets.UTF_8), event.offset());
            }
        }
    }

    static boolean follow(@Nullable String environment, long offset) {
        return lastOffsets.get().getOrDefault(environment, offset) > offset;
    }
}
