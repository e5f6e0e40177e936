package dev.slipway.schemas.topic;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;

/**
 * Tells whether a Kafka is the one that a service's folders belong to. A cluster is known by the IDs and the partition
 * counts of its {@link Topics#LASTING lasting topics}. Those survive a restore of the brokers' files and need only the
 * right to describe, while Kafka's own cluster ID is often fixed in a manifest and outlives every topic.
 */
final class ClusterIdentity {

    private final List<String> lasting;
    private final List<ClusterFolder> folders;

    ClusterIdentity(Role role, List<ClusterFolder> folders) {
        lasting = role.topicNames().stream().filter(Topics.LASTING::contains).toList();
        this.folders = folders;
    }

    /** What was found and what to do about it, worded as the end of a sentence. */
    Optional<String> mismatch(Admin admin, Map<String, TopicDescription> found)
            throws ExecutionException, InterruptedException {
        for (ClusterFolder folder : folders) {
            Optional<String> difference = difference(folder, admin, found);
            if (difference.isPresent()) {
                return Optional.of(
                        ("this is not the Kafka that %s belongs to: %s. Nothing was changed. Connect it to its"
                                        + " own Kafka, or restore that; to move the folder to this one, which gives up what it"
                                        + " ran or kept for the other, run `slipway leave-cluster %s`")
                                .formatted(folder.path(), difference.get(), folder.path()));
            }
        }
        List<String> missing =
                lasting.stream().filter(name -> !found.containsKey(name)).toList();
        // An orchestrator writes these only once all topics are there.
        List<TopicPartition> decisions = Stream.of(Topics.VIEWS, Topics.ASSIGNMENTS)
                .flatMap(topic -> partitionsOf(topic.name(), found))
                .toList();
        if (!missing.isEmpty() && isAnyWritten(admin, decisions)) {
            return Optional.of(("Kafka holds a cluster's state and has lost %s. Nothing was changed. Restore Kafka, or"
                            + " delete all topics slipway.* to begin a new cluster")
                    .formatted(String.join(" and ", missing)));
        }
        return Optional.empty();
    }

    /** For topics in which {@link #mismatch} has found nothing wrong. */
    void join(Map<String, TopicDescription> found) {
        Map<String, String> topics = identities(found);
        folders.forEach(folder -> folder.join(topics));
    }

    private Optional<String> difference(ClusterFolder folder, Admin admin, Map<String, TopicDescription> found)
            throws ExecutionException, InterruptedException {
        Map<String, String> expected = folder.topics();
        if (expected.isEmpty()) {
            List<TopicPartition> witnesses = folder.witnesses();
            List<TopicPartition> existing = witnesses.stream()
                    .filter(witness -> partitionsOf(witness.topic(), found).anyMatch(witness::equals))
                    .toList();
            return witnesses.isEmpty() || isAnyWritten(admin, existing)
                    ? Optional.empty()
                    : Optional.of("the folder has been in use, and %s holds nothing for it"
                            .formatted(witnesses.get(0).topic()));
        }
        Map<String, String> actual = identities(found);
        return lasting.stream()
                .filter(name ->
                        expected.containsKey(name) && !expected.get(name).equals(actual.get(name)))
                .findFirst()
                .map(name -> "expected the topic %s as %s and found %s"
                        .formatted(name, expected.get(name), actual.getOrDefault(name, "none")));
    }

    private Map<String, String> identities(Map<String, TopicDescription> found) {
        Map<String, String> identities = new TreeMap<>();
        found.forEach((name, topic) -> {
            if (lasting.contains(name)) {
                identities.put(
                        name,
                        ClusterFolder.identityOf(
                                topic.topicId(), topic.partitions().size()));
            }
        });
        return identities;
    }

    private static Stream<TopicPartition> partitionsOf(String topic, Map<String, TopicDescription> found) {
        return Stream.ofNullable(found.get(topic))
                .flatMap(description -> description.partitions().stream())
                .map(partition -> new TopicPartition(topic, partition.partition()));
    }

    /** An end offset stays when retention or compaction has taken the records. */
    private static boolean isAnyWritten(Admin admin, Collection<TopicPartition> partitions)
            throws ExecutionException, InterruptedException {
        return !partitions.isEmpty()
                && admin
                        .listOffsets(partitions.stream()
                                .collect(Collectors.toMap(partition -> partition, unused -> OffsetSpec.latest())))
                        .all()
                        .get()
                        .values()
                        .stream()
                        .anyMatch(end -> end.offset() > 0);
    }
}
