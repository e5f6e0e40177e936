package dev.slipway.node.transfer;

import java.io.IOException;
import java.util.Optional;

/** Small pieces that a node has outside its cache, and that its peers may take. Thread-safe. */
public interface Shelf {

    Shelf EMPTY = new Shelf() {
        @Override
        public Optional<byte[]> read(String id, Access access) {
            return Optional.empty();
        }

        @Override
        public boolean expects(String id, Access access) {
            return false;
        }
    };

    /** The asker verifies it. */
    Optional<byte[]> read(String id, Access access) throws IOException;

    /** Whether this node is about to fetch it. */
    boolean expects(String id, Access access);
}
