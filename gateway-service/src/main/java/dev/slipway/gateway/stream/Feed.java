package dev.slipway.gateway.stream;

import dev.slipway.gateway.copy.Subject;
import java.util.List;
import java.util.Optional;

/**
 * Where a stream's text comes from. A feed holds a position, never a backlog: it is asked for more only once the reader
 * has taken what came before, and by one thread at a time.
 */
public interface Feed {

    /** Those whose changes may give it more to say. */
    List<Subject> subjects();

    /** The next piece, of a bounded size; an empty text if there is nothing for now; nothing if the feed has ended. */
    Optional<String> next();
}
