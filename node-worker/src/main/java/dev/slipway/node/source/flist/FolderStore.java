package dev.slipway.node.source.flist;

import dev.slipway.origin.Fault;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** The same on the node's own disk. */
record FolderStore(Path folder) implements Store {

    @Override
    public byte[] get(Block block, LongConsumer received) throws Fault {
        Path file = Stream.of(folder.resolve(block.id().substring(0, 2)), folder)
                .map(place -> place.resolve(block.id()))
                .filter(Files::isRegularFile)
                .findFirst()
                .orElseThrow(() -> Fault.permanent(
                        ErrorCode.ARTIFACT_NOT_FOUND, "no such file in " + Flist.quoted(folder.toString())));
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(Block.MAX_STORED_BYTES);
        } catch (IOException e) {
            throw Fault.passing("an unreadable file in " + Flist.quoted(folder.toString()));
        }
    }
}
