package dev.slipway.standalone.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.schemas.topic.Topics;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Optional;

/**
 * One record of a topic, as a backup holds it. Part of the file's format.
 *
 * @param schemaId names one of the backup's own schemas, and means nothing to another registry
 * @param value plain Avro binary
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record SavedRecord(int partition, String key, int schemaId, byte[] value) {

    /** Empty at the end of the topic. */
    static Optional<SavedRecord> read(DataInputStream in) throws IOException {
        return in.readBoolean()
                ? Optional.of(new SavedRecord(in.readInt(), new String(bytes(in), UTF_8), in.readInt(), bytes(in)))
                : Optional.empty();
    }

    static void writeEnd(DataOutputStream out) throws IOException {
        out.writeBoolean(false);
    }

    void write(DataOutputStream out) throws IOException {
        byte[] keyBytes = key.getBytes(UTF_8);
        out.writeBoolean(true);
        out.writeInt(partition);
        out.writeInt(keyBytes.length);
        out.write(keyBytes);
        out.writeInt(schemaId);
        out.writeInt(value.length);
        out.write(value);
    }

    private static byte[] bytes(DataInputStream in) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > Topics.MAX_BATCH_BYTES) {
            throw new IOException("a record in the backup claims to have " + length + " bytes");
        }
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }
}
