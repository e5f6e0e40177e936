package dev.slipway.embedded;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.storage.internals.log.LogFileUtils;

/** The segments of one partition, while no broker has them open. */
final class PartitionLog {

    /** Not that of one that is being deleted, whose name has a suffix. */
    private static final Pattern FOLDER = Pattern.compile(".+-\\d+");

    private final File lastSegment;
    private int wholeBytes;
    private long nextOffset;
    private int leaderEpoch;

    private PartitionLog(File lastSegment) {
        this.lastSegment = lastSegment;
    }

    /** Shows every whole batch to the reader, oldest first. The folder must have a segment. */
    static PartitionLog read(Path folder, Consumer<RecordBatch> reader) throws IOException {
        List<File> segments = segments(folder);
        var log = new PartitionLog(segments.get(segments.size() - 1));
        for (File segment : segments) {
            log.readSegment(segment, reader);
        }
        return log;
    }

    /** Of the partitions that have a segment. */
    static List<Path> folders(Path logs) throws IOException {
        List<Path> partitions = new ArrayList<>();
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(logs, Files::isDirectory)) {
            for (Path folder : folders) {
                if (FOLDER.matcher(String.valueOf(folder.getFileName())).matches()
                        && !segments(folder).isEmpty()) {
                    partitions.add(folder);
                }
            }
        }
        return partitions;
    }

    static File lastSegment(Path folder) throws IOException {
        List<File> segments = segments(folder);
        return segments.get(segments.size() - 1);
    }

    static List<File> segments(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(Path::toFile)
                    .filter(LogFileUtils::isLogFile)
                    .sorted()
                    .toList();
        }
    }

    /** Takes the place of a batch that a crash has left unfinished, which the broker would drop with all after it. */
    void append(long producerId, short producerEpoch, EndTransactionMarker marker) throws IOException {
        try (FileRecords segment = FileRecords.open(lastSegment)) {
            segment.truncateTo(wholeBytes);
            wholeBytes += segment.append(MemoryRecords.withEndTransactionMarker(
                    nextOffset++, System.currentTimeMillis(), leaderEpoch, producerId, producerEpoch, marker));
            segment.flush();
        }
    }

    private void readSegment(File file, Consumer<RecordBatch> reader) throws IOException {
        wholeBytes = 0;
        nextOffset = LogFileUtils.offsetFromFile(file);
        try (FileRecords segment = FileRecords.open(file)) {
            for (RecordBatch batch : segment.batches()) {
                batch.ensureValid();
                reader.accept(batch);
                wholeBytes += batch.sizeInBytes();
                nextOffset = batch.nextOffset();
                leaderEpoch = batch.partitionLeaderEpoch();
            }
        } catch (CorruptRecordException e) {
            if (!file.equals(lastSegment)) {
                throw new IOException(file + " is damaged: " + e.getMessage(), e);
            }
        }
    }
}
