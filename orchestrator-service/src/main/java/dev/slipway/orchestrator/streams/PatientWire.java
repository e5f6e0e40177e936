package dev.slipway.orchestrator.streams;

import dev.slipway.schemas.wire.RegistryUnavailableException;
import dev.slipway.schemas.wire.WireFormat;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The wire format, waiting for a registry that is away: a record must not go to the dead letters for that. */
final class PatientWire {

    private static final Logger log = LoggerFactory.getLogger(PatientWire.class);
    private static final Duration PAUSE = Duration.ofMillis(500);

    private final WireFormat wire;
    private volatile boolean givenUp;

    PatientWire(WireFormat wire) {
        this.wire = wire;
    }

    byte[] encode(String topic, SpecificRecord value) {
        return patiently(() -> wire.encode(topic, value));
    }

    <T extends SpecificRecord> T decode(Class<T> type, byte[] bytes) {
        return patiently(() -> wire.decode(type, bytes));
    }

    /** From now on a wait ends with {@link RegistryUnavailableException}, so that the service can shut down. */
    void giveUp() {
        givenUp = true;
    }

    private <T> T patiently(Supplier<T> work) {
        while (true) {
            try {
                return work.get();
            } catch (RegistryUnavailableException e) {
                if (givenUp) {
                    throw e;
                }
                log.warn("Waiting: {}", e.getMessage());
                pause(e);
            }
        }
    }

    private static void pause(RegistryUnavailableException cause) {
        try {
            Thread.sleep(PAUSE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw cause;
        }
    }
}
