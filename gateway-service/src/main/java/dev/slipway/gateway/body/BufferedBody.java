package dev.slipway.gateway.body;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.slipway.gateway.access.Quota;
import dev.slipway.gateway.disk.DiskReserve;
import dev.slipway.gateway.disk.ReservedFile;
import dev.slipway.gateway.http.ApiException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A body that its route reads whole. A large one waits on disk, so that slow senders take no turn from others. Its file
 * loses its name as it is opened, so a crash leaves nothing behind.
 */
final class BufferedBody implements BodySink {

    static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final int maxBytes;
    private final Quota.Place place;
    private final Path folder;
    private final DiskReserve disk;
    private ByteArrayOutputStream memory = new ByteArrayOutputStream();
    private @Nullable ReservedFile file;
    private int size;

    BufferedBody(int maxBytes, Quota.Place place, Path folder, DiskReserve disk) {
        this.maxBytes = maxBytes;
        this.place = place;
        this.folder = folder;
        this.disk = disk;
    }

    @Override
    public Duration timeout() {
        return TIMEOUT;
    }

    @Override
    public void write(ByteBuffer piece) throws IOException {
        size += piece.remaining();
        if (size > maxBytes) {
            throw ApiException.tooLarge("body", maxBytes);
        }
        if (size <= Bodies.SMALL) {
            Channels.newChannel(memory).write(piece);
            return;
        }
        if (file == null) {
            Path name = folder.resolve("body-" + UUID.randomUUID());
            file = new ReservedFile(disk.claim(maxBytes), name, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
            file.write(ByteBuffer.wrap(memory.toByteArray()));
            memory = new ByteArrayOutputStream();
        }
        file.write(piece);
    }

    int size() {
        return size;
    }

    byte[] bytes() throws IOException {
        return file == null ? memory.toByteArray() : file.readBack(size);
    }

    @Override
    public void close() {
        memory = new ByteArrayOutputStream();
        if (file != null) {
            file.close();
        }
        place.close();
    }
}
