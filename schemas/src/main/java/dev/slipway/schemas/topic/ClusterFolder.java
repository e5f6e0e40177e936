package dev.slipway.schemas.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder whose content makes sense in one cluster only, and that remembers which. Its file lists the cluster's
 * lasting topics, each with its ID and its number of partitions. A file that lists none lets the folder join any cluster.
 * Safe for any number of threads, and for several gateways on one folder.
 */
public final class ClusterFolder {

    public static final String FILE = "cluster.properties";

    private static final Logger log = LoggerFactory.getLogger(ClusterFolder.class);
    private static final String HEADING =
            "# The cluster that this folder belongs to. See `slipway leave-cluster --help`.\n";

    private final Path folder;
    private final List<TopicPartition> witnesses;
    private final boolean wasFree;

    /** For as long as this process lives, even if the file cannot be written or is taken away. */
    private Map<String, String> joined = Map.of();

    private ClusterFolder(Path folder, List<TopicPartition> witnesses) throws IOException {
        this.folder = folder;
        this.witnesses = witnesses;
        wasFree = witnesses.isEmpty() && !hasJoined(folder);
    }

    /**
     * @param witnesses for a folder that holds data, the partitions of which its cluster has written at least one; else
     *     none. They tell an empty Kafka from the right one if the folder has no file, as those of 0.1.0 do not.
     */
    public static ClusterFolder open(Path folder, List<TopicPartition> witnesses) throws IOException {
        boolean hasFile = Files.exists(folder.resolve(FILE));
        var opened = new ClusterFolder(folder, hasFile ? List.of() : witnesses);
        if (!hasFile && witnesses.isEmpty()) {
            // What is stored before Kafka first answers must not look like the data of some earlier cluster.
            opened.tryToWrite(Map.of());
        }
        return opened;
    }

    public static boolean hasJoined(Path folder) throws IOException {
        return !read(folder).isEmpty();
    }

    /** Has the folder join whichever cluster its service next starts in. */
    public static void leave(Path folder) throws IOException {
        write(folder, Map.of());
    }

    /** Whether it was new when it was opened, or had left its cluster. */
    public boolean wasFree() {
        return wasFree;
    }

    /** What a folder remembers of a cluster of which it knows no more than the topic of the assignments. */
    public static Map<String, String> knownBy(String clusterId, int assignmentPartitions) {
        return Map.of(Topics.ASSIGNMENTS.name(), identityOf(clusterId, assignmentPartitions));
    }

    /** Part of the stored format. */
    static String identityOf(Object topicId, int partitions) {
        return topicId + " with " + partitions + " partitions";
    }

    /** A name that all nodes of one cluster share, and no other cluster has. Empty until the folder has joined. */
    public Optional<String> clusterId() {
        return Optional.ofNullable(topics().get(Topics.ASSIGNMENTS.name()))
                .map(identity -> identity.replaceFirst(" .*", ""));
    }

    Path path() {
        return folder;
    }

    /** Read each time, since a disk may be mounted over the folder while its service runs. */
    synchronized Map<String, String> topics() {
        Map<String, String> stored = stored();
        return stored.isEmpty() ? joined : stored;
    }

    List<TopicPartition> witnesses() {
        return witnesses;
    }

    /** Adds to what it remembers, since the changelogs are made after the other topics. */
    public synchronized void join(Map<String, String> topics) {
        Map<String, String> all = new TreeMap<>(topics);
        all.putAll(topics());
        joined = all;
        if (!all.equals(stored())) {
            tryToWrite(all);
        }
    }

    private Map<String, String> stored() {
        try {
            return read(folder);
        } catch (IOException e) {
            throw new KafkaRefusedException("it cannot read " + folder.resolve(FILE), e);
        }
    }

    /** A worker on a full disk must start, and so must a gateway that may only read the blobs. */
    private void tryToWrite(Map<String, String> topics) {
        try {
            write(folder, topics);
        } catch (IOException e) {
            log.warn("Could not note in {} which cluster it belongs to: {}", folder, e.toString());
        }
    }

    private static Map<String, String> read(Path folder) throws IOException {
        var lines = new Properties();
        try {
            lines.load(new StringReader(Files.readString(folder.resolve(FILE))));
        } catch (NoSuchFileException none) {
            return Map.of();
        }
        Map<String, String> topics = new TreeMap<>();
        lines.forEach((name, identity) -> topics.put(name.toString(), identity.toString()));
        return topics;
    }

    /** A crash leaves the old file or the new one. */
    private static void write(Path folder, Map<String, String> topics) throws IOException {
        var text = new StringBuilder(HEADING);
        topics.forEach((name, identity) -> text.append(name + "=" + identity + "\n"));
        Path draft = folder.resolve(FILE + "." + UUID.randomUUID());
        try {
            try (var out = new FileOutputStream(draft.toFile())) {
                out.write(text.toString().getBytes(UTF_8));
                out.getFD().sync();
            }
            Files.move(draft, folder.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
