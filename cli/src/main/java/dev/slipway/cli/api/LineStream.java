package dev.slipway.cli.api;

import java.util.Map;

/** The reader of a long answer, which knows how to ask for the rest of it after a cut. */
public interface LineStream {

    /** Asked before each connection, as are the headers. */
    Route route();

    Map<String, String> headers();

    void accept(String line);

    /** The gateway finished its answer in good order. */
    default void ended() {}

    /** The answer stopped early, and another connection follows. */
    void broke();

    boolean isComplete();
}
