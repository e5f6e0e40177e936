package dev.slipway.cli.compose;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Tells a mount of sources that the image has anyway, as for work on them, from one that it needs. */
final class Copies {

    private static final Pattern INSTRUCTION =
            Pattern.compile("(?im)^\\h*(WORKDIR|COPY|ADD)\\h+(?!.*--from=)(?:--\\S+\\h+)*(.+)");

    private Copies() {}

    /** Whether the build's Dockerfile copies this file or folder to that path. */
    static boolean brings(Setting build, Path source, String target) {
        Path context = Images.contextOf(build).filter(source::startsWith).orElse(null);
        if (context == null) {
            return false;
        }
        String dockerfile = Sources.textOf(
                        context.resolve(build.text("dockerfile").orElse("Dockerfile")))
                .orElse("");
        Path folder = Path.of("/");
        for (MatchResult instruction : INSTRUCTION
                .matcher(dockerfile.replaceAll("\\\\\\h*\\R", " "))
                .results()
                .toList()) {
            List<String> words = List.of(
                    instruction.group(2).replaceAll("[\\[\\]\",]", " ").strip().split("\\s+"));
            Path destination = folder.resolve(words.get(words.size() - 1)).normalize();
            if (instruction.group(1).equalsIgnoreCase("WORKDIR")) {
                folder = destination;
            }
            for (String word : words.subList(0, words.size() - 1)) {
                Path copied = context.resolve("./" + word).normalize();
                boolean lands = source.startsWith(copied)
                        && destination.resolve(copied.relativize(source)).equals(Path.of(target));
                if (lands
                        || (source.equals(copied)
                                && destination
                                        .resolve(String.valueOf(source.getFileName()))
                                        .equals(Path.of(target)))) {
                    return true;
                }
            }
        }
        return false;
    }
}
