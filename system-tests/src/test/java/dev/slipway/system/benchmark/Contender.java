package dev.slipway.system.benchmark;

import dev.slipway.system.harness.HubFile;
import org.jspecify.annotations.Nullable;

/** A platform in the comparison. It is ready when it has been made, and keeps its state on disk. */
interface Contender extends AutoCloseable {

    /** The only workload. Its processes are no part of a platform's memory. */
    String PROGRAM = "/bin/sleep";

    String SECONDS = "3600";

    /** Its main process, of which all its others are descendants. */
    ProcessHandle process();

    /** Asks for one process under this name, and returns once that is accepted. The result waits until it runs. */
    Runnable submit(String name, @Nullable HubFile artifact);

    /** Returns once that is accepted. */
    void remove(String name);

    @Override
    void close();
}
