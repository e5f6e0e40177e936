package dev.slipway.embedded;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;

/** What a subject's next schema must be able to do, under Confluent's names. */
enum Compatibility {
    NONE(false, false, false),
    BACKWARD(true, false, false),
    BACKWARD_TRANSITIVE(true, false, true),
    FORWARD(false, true, false),
    FORWARD_TRANSITIVE(false, true, true),
    FULL(true, true, false),
    FULL_TRANSITIVE(true, true, true);

    private final boolean readsOldData;
    private final boolean isReadByOldSchemas;
    private final boolean transitive;

    Compatibility(boolean readsOldData, boolean isReadByOldSchemas, boolean transitive) {
        this.readsOldData = readsOldData;
        this.isReadByOldSchemas = isReadByOldSchemas;
        this.transitive = transitive;
    }

    static Compatibility named(String name) {
        try {
            return valueOf(name.toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException e) {
            throw Refusal.INVALID_COMPATIBILITY.because(
                    "Expected one of " + Arrays.toString(values()) + " and found '" + name + "'");
        }
    }

    /** Why the candidate may not follow these versions, which are given oldest first. Empty if it may. */
    List<String> faults(Schema candidate, List<Subjects.Version> versions) {
        List<String> faults = new ArrayList<>();
        int first = transitive ? 0 : Math.max(0, versions.size() - 1);
        for (Subjects.Version earlier : versions.subList(first, versions.size())) {
            if (readsOldData) {
                faults.addAll(readingFaults(
                        candidate, earlier.schema(), "The new schema cannot read version " + earlier.number()));
            }
            if (isReadByOldSchemas) {
                faults.addAll(readingFaults(
                        earlier.schema(), candidate, "Version " + earlier.number() + " cannot read the new schema"));
            }
        }
        return faults;
    }

    private static List<String> readingFaults(Schema reader, Schema writer, String what) {
        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities()
                .stream()
                .map(fault ->
                        "%s: %s at %s (%s)".formatted(what, fault.getType(), fault.getLocation(), fault.getMessage()))
                .toList();
    }
}
