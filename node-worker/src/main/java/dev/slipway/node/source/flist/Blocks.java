package dev.slipway.node.source.flist;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.Hold;
import java.io.IOException;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The cached blocks that one fetch may have, spared from eviction until this is closed. Thread-safe.
 */
final class Blocks implements Hold {

    private final BlockCache cache;
    private final Access access;
    private final Hold hold;

    Blocks(BlockCache cache, Collection<Block> needed, Access access) throws IOException {
        this.cache = cache;
        this.access = access;
        hold = cache.hold(needed.stream().flatMap(this::names).collect(Collectors.toSet()));
    }

    boolean has(Block block) {
        return names(block).anyMatch(cache::has);
    }

    /** Empty if it is missing or damaged. */
    Optional<byte[]> read(Block block) throws IOException {
        Optional<String> name = names(block).filter(cache::has).findFirst();
        return name.isPresent() ? cache.read(name.get(), block) : Optional.empty();
    }

    void write(Block block, byte[] stored) throws StepFailure, IOException {
        cache.write(names(block).findFirst().orElseThrow(), stored);
    }

    @Override
    public void close() {
        hold.close();
    }

    private Stream<String> names(Block block) {
        return BlockCache.names(block.id(), access);
    }
}
