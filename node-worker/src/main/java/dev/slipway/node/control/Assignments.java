package dev.slipway.node.control;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.topic.AssignmentKey;
import java.util.List;
import java.util.regex.Pattern;

/** What must hold of an assignment before a node acts on it. */
public final class Assignments {

    /** Names become folders, with dots between them. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1,63}");

    private Assignments() {}

    public static Assignment nothing(AssignmentKey key) {
        return new Assignment(
                key.node(), key.environment(), key.workload(), key.replica(), List.of(), List.of(), List.of(), null);
    }

    public static Assignment checked(AssignmentKey key, Assignment assignment) {
        if (!NAME.matcher(key.environment()).matches()
                || !NAME.matcher(key.workload()).matches()) {
            throw new IllegalArgumentException("expected DNS labels in its key and found " + key);
        }
        for (Generation generation : assignment.getGenerations()) {
            String name = generation.getDefinition().getName();
            if (!name.equals(key.workload())) {
                throw new IllegalArgumentException(
                        "expected a definition of " + key.workload() + " and found one of " + name);
            }
        }
        return assignment;
    }
}
