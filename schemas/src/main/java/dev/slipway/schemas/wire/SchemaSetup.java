package dev.slipway.schemas.wire;

import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Wait;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets the IDs of a service's schemas in the background as soon as it starts. So wrong credentials show at once and not at
 * the first request, and the service can go on writing if the registry goes away later.
 */
public final class SchemaSetup implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(SchemaSetup.class);

    private final Thread thread;
    private final CountDownLatch done = new CountDownLatch(1);

    /** The listener hears of a fault that waiting cannot mend. */
    public SchemaSetup(
            WireFormat wire, List<Topic<?>> topics, StoredRecords stored, Consumer<RuntimeException> onRefusal) {
        thread = new Thread(() -> run(() -> wire.prepare(topics, stored), onRefusal), "schema-setup");
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns once the service can write, and never if it has been refused. */
    public void await() throws InterruptedException {
        done.await();
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run(Runnable prepare, Consumer<RuntimeException> onRefusal) {
        var wait = new Wait(log, "the schemas");
        while (true) {
            try {
                prepare.run();
                done.countDown();
                return;
            } catch (RegistryUnavailableException e) {
                if (e.isRefusal()) {
                    refuse(e, onRefusal);
                    return;
                }
                try {
                    wait.because(e.getMessage());
                } catch (InterruptedException closed) {
                    return;
                }
            }
        }
    }

    /** Without the cause, which is what a report of the failure would show in place of the message. */
    private static void refuse(RuntimeException fault, Consumer<RuntimeException> onRefusal) {
        var refusal = new IllegalStateException(fault.getMessage());
        refusal.addSuppressed(fault);
        onRefusal.accept(refusal);
    }
}
