package dev.slipway.origin;

import org.jspecify.annotations.Nullable;

/**
 * One place that has one artifact. This is the seam for a new source of bytes: an origin answers single requests, and
 * gets ranges, retries, resumption, the cache and peers from the download that uses it. Two origins that are equal are
 * the same place with the same credentials. Safe for any number of threads.
 */
public interface Origin extends AutoCloseable {

    /** For messages, so without credentials or a query. */
    String name();

    /** What is asked for, whoever asks: with the query and without a login. Never for messages. */
    default String address() {
        return name();
    }

    /**
     * Prepares a request and sends nothing yet.
     *
     * @param range null for the whole artifact
     * @param unless a version that the caller has already, for which {@link Answer.Unchanged} will do
     */
    Call call(@Nullable Range range, @Nullable Version unless);

    /** Closes the connections that were kept for reuse. A later call opens new ones. */
    @Override
    void close();

    /** One request. It has no timeout of its own: its caller watches it. */
    interface Call {

        Answer send() throws Fault;

        /** Makes {@code send} and reads of the body fail at once. From any thread, at any time, any number of times. */
        void abort();
    }
}
