package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Write;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.orchestrator.store.Outputs;
import dev.slipway.orchestrator.store.Position;
import dev.slipway.schemas.request.DeadLetter;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.RegistryUnavailableException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes decisions happen in one task: all of a decision, or else none of it and a dead letter. */
final class Effects {

    private static final Logger log = LoggerFactory.getLogger(Effects.class);
    private static final int DEAD_LETTER_BYTES = 1 << 20;
    private static final int DEAD_LETTER_TEXT = 2000;

    private final ProcessorContext<String, Outgoing> context;
    private final TaskState state;
    private final Outputs outputs;
    private final Clock clock;
    private final Observer observer;

    Effects(
            ProcessorContext<String, Outgoing> context,
            String store,
            PatientWire wire,
            Outputs outputs,
            Clock clock,
            Observer observer) {
        this.context = context;
        this.state = new TaskState(context.getStateStore(store), wire);
        this.outputs = outputs;
        this.clock = clock;
        this.observer = observer;
    }

    TaskState state() {
        return state;
    }

    /**
     * Notes a record as taken, and returns false if it has been before. Kafka forgets the offsets of a group that has been
     * away for a week, and then hands out old requests again. Those of a topic that was made anew have later times.
     */
    boolean take(Record<String, byte[]> record) {
        RecordMetadata origin = context.recordMetadata().orElseThrow();
        var key = Position.TABLE.key(origin.topic());
        Position last = state.get(key).orElseGet(() -> new Position(-1, Instant.EPOCH));
        Instant appended = Instant.ofEpochMilli(record.timestamp());
        boolean later = appended.isAfter(last.time());
        if (origin.offset() <= last.offset() && !later) {
            return false;
        }
        state.put(state.toStored(key.text(), new Position(origin.offset(), later ? appended : last.time())));
        return true;
    }

    /** Returns the decision if it took effect. {@code cause} is the record behind it, and null for a timer. */
    Optional<Decision> attempt(@Nullable Record<String, byte[]> cause, Supplier<Decision> decide) {
        return attempt(cause, decide, () -> false);
    }

    /** @param holdsSecret asked after a failure: whether the dead letter must go without the record's value */
    Optional<Decision> attempt(
            @Nullable Record<String, byte[]> cause, Supplier<Decision> decide, BooleanSupplier holdsSecret) {
        return attempt(
                decide,
                fault -> bury(
                        cause != null && holdsSecret.getAsBoolean() ? cause.<byte[]>withValue(null) : cause, fault));
    }

    /** For what is left to do of an input that has its dead letter already. */
    Optional<Decision> salvage(Supplier<Decision> decide) {
        return attempt(decide, fault -> log.warn("Nothing could be salvaged of that input", fault));
    }

    private Optional<Decision> attempt(Supplier<Decision> decide, Consumer<RuntimeException> onFault) {
        Decision decision;
        List<Record<String, Outgoing>> records;
        List<TaskState.Encoded> writes = new ArrayList<>();
        try {
            decision = decide.get();
            records = outputs.of(decision).stream().map(this::encode).toList();
            for (Write write : decision.writes()) {
                TaskState.Encoded encoded = state.toStored(write.key(), write.value());
                checkSize(write.key(), encoded.bytes());
                writes.add(encoded);
            }
        } catch (KafkaException | RegistryUnavailableException notTheRecordsFault) {
            throw notTheRecordsFault;
        } catch (RuntimeException e) {
            onFault.accept(e);
            return Optional.empty();
        }
        writes.forEach(state::put);
        records.forEach(context::forward);
        return Optional.of(decision);
    }

    void send(Output output) {
        context.forward(encode(output));
    }

    private Record<String, Outgoing> encode(Output output) {
        SpecificRecord value = output.value();
        byte[] bytes = value == null ? null : state.wire().encode(output.topic().name(), value);
        checkSize(output.key(), bytes);
        return new Record<>(
                output.key(), new Outgoing(output.topic().name(), output.partition(), bytes), clock.millis());
    }

    /** A send that Kafka refuses aborts the transaction, and would do so again after every restart. */
    private static void checkSize(String key, byte @Nullable [] value) {
        if (value != null && value.length + key.length() > Topics.MAX_RECORD_BYTES) {
            throw new IllegalStateException(
                    "the record " + key + " would be " + value.length + " bytes, more than a topic takes");
        }
    }

    private void bury(@Nullable Record<String, byte[]> cause, RuntimeException fault) {
        DeadLetter.Builder letter = DeadLetter.newBuilder()
                .setTopic("timer")
                .setPartition(context.taskId().partition())
                .setOffset(-1)
                .setReason(shorten(fault.toString()))
                .setTime(clock.instant());
        if (cause != null) {
            RecordMetadata origin = context.recordMetadata().orElseThrow();
            byte[] value = cause.value();
            letter.setTopic(origin.topic())
                    .setOffset(origin.offset())
                    .setKey(cause.key() == null ? null : shorten(cause.key()))
                    .setValue(
                            value == null
                                    ? null
                                    : ByteBuffer.wrap(value, 0, Math.min(value.length, DEAD_LETTER_BYTES)));
        }
        log.error(
                "Sending {} at partition {}, offset {} to the dead letters",
                letter.getTopic(),
                letter.getPartition(),
                letter.getOffset(),
                fault);
        observer.buried();
        send(Output.of(Topics.DEAD_LETTERS, letter.getTopic(), letter.build()));
    }

    private static String shorten(String text) {
        return text.substring(0, Math.min(text.length(), DEAD_LETTER_TEXT));
    }
}
