package dev.slipway.node.unpack;

import dev.slipway.node.failure.StepFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns an archive's names into paths inside one folder. It follows links itself, so the OS never has to. */
final class Confinement {

    private static final Pattern ABSOLUTE = Pattern.compile("/|[A-Za-z]:/");
    private static final int MOST_LINKS_FOLLOWED = 40;

    private final Path root;
    private final int strip;

    Confinement(Path root, int strip) {
        this.root = root;
        this.strip = strip;
    }

    /** Where an entry goes: a path with no link above its last part. Empty if {@code strip} leaves nothing of it. */
    Optional<Path> place(String name) throws StepFailure, IOException {
        List<String> parts = parts(name);
        if (parts.size() <= strip) {
            return Optional.empty();
        }
        int last = parts.size() - 1;
        Path parent = walk(root, parts.subList(strip, last), name);
        return Optional.of(parent.resolve(parts.get(last)));
    }

    /** Where a link in the folder leads, whether or not something is there. */
    Path follow(Path link) throws StepFailure, IOException {
        String shown = root.relativize(link) + " -> " + Files.readSymbolicLink(link);
        return walk(parentOf(link), List.of(String.valueOf(link.getFileName())), shown);
    }

    static Path parentOf(Path path) {
        return Objects.requireNonNull(path.getParent());
    }

    private static List<String> parts(String name) throws StepFailure {
        if (ABSOLUTE.matcher(name).lookingAt()) {
            throw BadArchive.outside(name);
        }
        List<String> parts = new ArrayList<>();
        for (String part : name.split("/")) {
            if (part.equals("..")) {
                if (parts.isEmpty()) {
                    throw BadArchive.outside(name);
                }
                parts.remove(parts.size() - 1);
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part);
            }
        }
        return parts;
    }

    private Path walk(Path start, List<String> parts, String shown) throws StepFailure, IOException {
        Deque<String> ahead = new ArrayDeque<>(parts);
        Path here = start;
        int followed = 0;
        while (!ahead.isEmpty()) {
            String part = ahead.removeFirst();
            if (part.equals("..")) {
                if (here.equals(root)) {
                    throw BadArchive.outside(shown);
                }
                here = parentOf(here);
            } else if (Files.isSymbolicLink(here.resolve(part))) {
                Path target = Files.readSymbolicLink(here.resolve(part));
                if (target.isAbsolute()) {
                    throw BadArchive.outside(shown);
                }
                if (++followed > MOST_LINKS_FOLLOWED) {
                    throw BadArchive.found("links that lead somewhere", "a loop at " + BadArchive.quoted(shown));
                }
                for (int i = target.getNameCount() - 1; i >= 0; i--) {
                    ahead.addFirst(target.getName(i).toString());
                }
            } else if (!part.equals(".")) {
                here = here.resolve(part);
            }
        }
        return here;
    }
}
