package dev.slipway.standalone.backup;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A folder whose files a backup holds. Drafts, partial uploads and the file that ties it to its cluster are left out. */
enum Section {
    BLOBS("[0-9a-f]{64}|rights/[0-9a-f]{64}/[0-9a-f]{64}|builds/[0-9a-f]{64}"),
    KEYS("(?!draft-|upload-|cluster\\.properties|[0-9a-f]{64}$)[^/]+"),
    SECRETS(".+");

    private final Pattern names;

    Section(String names) {
        this.names = Pattern.compile(names, Pattern.DOTALL);
    }

    /** Of its entries in the backup. */
    String prefix() {
        return name().toLowerCase(Locale.ROOT) + "/";
    }

    /** False for any name that would lead out of the folder. */
    boolean takes(String name) {
        return names.matcher(name).matches()
                && Stream.of(name.split("/", -1)).noneMatch(Set.of("", ".", "..")::contains);
    }

    /** Relative names, of none if the folder is missing. Files may come and go meanwhile. */
    List<String> filesIn(Path folder) throws IOException {
        List<String> found = new ArrayList<>();
        Files.walkFileTree(folder, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                String name = folder.relativize(file).toString();
                if (attributes.isRegularFile() && takes(name)) {
                    found.add(name);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                if (failure instanceof NoSuchFileException || file.endsWith("lost+found")) {
                    return FileVisitResult.CONTINUE;
                }
                throw failure;
            }
        });
        return found;
    }
}
