package dev.slipway.embedded;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.record.internal.FileLogInputStream.FileChannelRecordBatch;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.storage.internals.log.LogFileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes out of a folder's logs the batches that Kafka wrote and then refused, as it does when an {@linkplain IndexSpace
 * index} cannot be written. It gives their offsets to the next batch again, and when its recovery meets an offset twice,
 * it empties the whole segment.
 */
final class RefusedBatches {

    private static final Logger log = LoggerFactory.getLogger(RefusedBatches.class);

    private RefusedBatches() {}

    /** For before a broker starts. A crash midway does no harm. */
    static void dropFrom(Path logs) throws IOException {
        for (Path partition : PartitionLog.folders(logs)) {
            for (File segment : PartitionLog.segments(partition)) {
                dropFrom(segment);
            }
        }
    }

    private static void dropFrom(File file) throws IOException {
        List<FileChannelRecordBatch> refused = new ArrayList<>();
        try (FileRecords segment = FileRecords.open(file, false)) {
            FileChannelRecordBatch previous = null;
            try {
                for (FileChannelRecordBatch batch : segment.batches()) {
                    if (previous != null && batch.baseOffset() == previous.baseOffset() && batch.isValid()) {
                        refused.add(previous);
                    }
                    previous = batch;
                }
            } catch (CorruptRecordException unfinished) {
                log.debug("The broker will cut off the end of {}", file, unfinished);
            }
            if (!refused.isEmpty()) {
                // The batches move. Kafka makes a missing index anew, also for a segment that it would not recover.
                Files.deleteIfExists(
                        LogFileUtils.offsetIndexFile(file.getParentFile(), LogFileUtils.offsetFromFile(file))
                                .toPath());
                rewrite(segment, refused);
                log.warn("Dropped {} batches from {} that were never acknowledged", refused.size(), file);
            }
        }
    }

    private static void rewrite(FileRecords segment, Iterable<FileChannelRecordBatch> without) throws IOException {
        DurableFile.replace(segment.file().toPath(), out -> {
            long position = 0;
            for (FileChannelRecordBatch batch : without) {
                copy(segment, position, batch.position(), out);
                position = (long) batch.position() + batch.sizeInBytes();
            }
            copy(segment, position, segment.sizeInBytes(), out);
        });
    }

    private static void copy(FileRecords segment, long from, long to, FileChannel out) throws IOException {
        long position = from;
        while (position < to) {
            position += segment.channel().transferTo(position, to - position, out);
        }
    }
}
