package dev.slipway.cli.starter;

import dev.slipway.cli.api.CommandFailedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * The folder that is looked at.
 *
 * @param root as the user named it
 * @param planFolder what the plan's paths are to start from
 */
public record ProjectFolder(Path root, Path planFolder) {

    private static final int MOST_BYTES = 1 << 20;
    private static final int MOST_FILES = 2_000;
    private static final Pattern NOT_ITS_OWN = Pattern.compile(
            "\\..*|node_modules|venv|env|__pycache__|target|tests?|__tests__|docs?|examples?|public|static");

    boolean has(String name) {
        return !name.contains("\0") && Files.isRegularFile(root.resolve(name));
    }

    Optional<String> firstOf(String... names) {
        return Stream.of(names).filter(this::has).findFirst();
    }

    /** Empty if there is no such file. Of a large one, only the start is read. */
    byte[] bytes(String name) {
        if (!has(name)) {
            return new byte[0];
        }
        try (InputStream in = Files.newInputStream(root.resolve(name))) {
            return in.readNBytes(MOST_BYTES);
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(root.resolve(name), e);
        }
    }

    /** Without a byte order mark, and with Unix line ends. */
    String text(String name) {
        try (BOMInputStream in = BOMInputStream.builder()
                .setByteArray(bytes(name))
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get()) {
            Charset charset = in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : StandardCharsets.UTF_8;
            return new String(in.readAllBytes(), charset).replace("\r\n", "\n");
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(root.resolve(name), e);
        }
    }

    /** The project's own files below a folder whose names match, the nearest first. */
    List<String> sources(String below, String names) {
        Pattern wanted = Pattern.compile(names);
        List<String> found = new ArrayList<>();
        Deque<Path> pending = new ArrayDeque<>(List.of(root.resolve(below)));
        // "example" is a folder of samples at the top of a project, and a Java package below src.
        boolean atTheTop = below.isEmpty();
        for (int seen = 0; !pending.isEmpty() && seen < MOST_FILES; seen++) {
            Path next = pending.removeFirst();
            if (Files.isRegularFile(next)) {
                found.add(absolute(root).relativize(absolute(next)).toString());
                continue;
            }
            for (Path child : children(next)) {
                String name = String.valueOf(child.getFileName());
                if (Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)
                        ? !(atTheTop && NOT_ITS_OWN.matcher(name).matches())
                        : wanted.matcher(name).matches()) {
                    pending.add(child);
                }
            }
        }
        return found;
    }

    /** The folders at the top that are Python's virtual environments, whose links lead out of the project. */
    List<String> virtualEnvironments() {
        return children(root).stream()
                .filter(child -> Files.exists(child.resolve("pyvenv.cfg")))
                .map(child -> String.valueOf(child.getFileName()))
                .toList();
    }

    /** As the plan names something in this folder. */
    String inPlan(String name) {
        String path =
                absolute(planFolder).relativize(absolute(root.resolve(name))).toString();
        return Yaml.scalar(path.isEmpty() ? "." : path);
    }

    private static List<Path> children(Path folder) {
        if (!Files.isDirectory(folder) || !Files.isReadable(folder)) {
            return List.of();
        }
        try (Stream<Path> listing = Files.list(folder)) {
            return listing.limit(MOST_FILES).sorted().toList();
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(folder, e);
        }
    }

    private static Path absolute(Path path) {
        return path.toAbsolutePath().normalize();
    }
}
