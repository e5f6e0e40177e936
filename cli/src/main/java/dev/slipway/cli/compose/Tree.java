package dev.slipway.cli.compose;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A value of a Compose file, after interpolation. */
sealed interface Tree {

    Place place();

    /** @param tag {@code !reset} and {@code !override} decide how it is merged */
    record Place(Path file, int line, String tag) {

        /** What its relative paths start from. */
        Path folder() {
            return file.toAbsolutePath().normalize().resolveSibling("");
        }

        @Override
        public String toString() {
            return file + ":" + line;
        }
    }

    record Missing(Place place) implements Tree {}

    record Scalar(Place place, Text text) implements Tree {}

    record Sequence(Place place, List<Tree> items) implements Tree {}

    /** Each value has the line of its key. */
    record Mapping(Place place, Map<String, Tree> entries) implements Tree {}
}
