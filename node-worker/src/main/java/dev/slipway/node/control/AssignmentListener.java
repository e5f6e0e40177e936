package dev.slipway.node.control;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.topic.AssignmentKey;
import java.util.Map;
import java.util.Set;

/** Hears what this node should have. It is called on the thread that reads assignments, and must return without doing the work. */
public interface AssignmentListener {

    /**
     * The whole of the wanted state: an instance that is not in it is not wanted.
     *
     * @param unreadable instances whose last record was skipped, so that what is wanted of them is not known
     */
    void caughtUp(Map<AssignmentKey, Assignment> assignments, Set<AssignmentKey> unreadable);

    /** A tombstone arrives as an assignment with nothing in it. */
    void assigned(AssignmentKey key, Assignment assignment);
}
