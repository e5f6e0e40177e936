package dev.slipway.schemas.wire;

import dev.slipway.schemas.topic.RecentRecords;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.topic.TopicSetup;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.kafka.common.KafkaException;

/**
 * Keeps a service from believing, or adding to, a registry in which the IDs in Kafka's records mean something else or
 * nothing. The right registry has a marker: a subject that is named after the cluster. It is given one only after a
 * {@link SchemaAudit}, and so is any new schema. Safe for any number of threads.
 */
public final class RegistryGuard {

    private static final Schema MARKER =
            SchemaBuilder.record("dev.slipway.schemas.Cluster").fields().endRecord();

    private final Role role;
    private final TopicSetup topics;
    private final RecentRecords records;
    private final StoredRecords stored;

    private boolean markerSeen;
    private boolean audited;

    public RegistryGuard(Role role, TopicSetup topics, RecentRecords records, StoredRecords stored) {
        this.role = role;
        this.topics = topics;
        this.records = records;
        this.stored = stored;
    }

    /** A node reads too little of Kafka to tell whether the registry goes with it. */
    boolean mayRegister() {
        return role != Role.NODE;
    }

    /** Asks each time, since a registry may be emptied or replaced while a service runs. */
    synchronized void requireOwn(Registry registry) {
        String subject = "slipway.cluster."
                + topics.clusterId()
                        .orElseThrow(() -> RegistryUnavailableException.notYet(
                                "The registry cannot be checked until Kafka has the topics", null));
        if (registry.lookUp(subject, MARKER).isEmpty()) {
            if (markerSeen) {
                throw wrong(registry, "it has lost the subject " + subject);
            }
            if (!mayRegister()) {
                throw RegistryUnavailableException.notYet(
                        ("The schema registry at %s lacks the subject %s: either it is not this cluster's, or no"
                                        + " orchestrator of this release has run yet")
                                .formatted(registry.url(), subject),
                        null);
            }
            requireComplete(registry);
            registry.register(subject, MARKER);
        }
        markerSeen = true;
    }

    /** For before a registration. A registry from too old a backup has the marker, and would give IDs out again. */
    synchronized void requireComplete(Registry registry) {
        if (audited) {
            return;
        }
        var audit = new SchemaAudit(registry::fetch, stored);
        try {
            records.visit(role.auditedTopics(), audit::examine);
        } catch (KafkaException e) {
            throw RegistryUnavailableException.notYet(
                    "The registry cannot be checked against Kafka's records: " + e.getMessage(), e);
        }
        Optional<String> fault = audit.fault();
        if (fault.isPresent()) {
            throw wrong(registry, fault.get());
        }
        audited = true;
    }

    private static RegistryUnavailableException wrong(Registry registry, String finding) {
        return RegistryUnavailableException.refusal(
                ("the schema registry at %s is not the one that Kafka's records were written with: %s. Nothing was"
                                + " changed. Connect it to the cluster's own registry, or restore that from a backup"
                                + " no older than Kafka's")
                        .formatted(registry.url(), finding),
                null);
    }
}
