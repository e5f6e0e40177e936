package dev.slipway.cli.document;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Progress;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import dev.slipway.cli.watch.Gauge;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** Uploads the files and folders that a user names by path, unless the gateway has them already. */
public final class Uploader {

    private static final long FRAME_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long PLAIN_LINE_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Gateway gateway;
    private final Terminal terminal;
    private final boolean silent;

    public Uploader(Gateway gateway, Terminal terminal, boolean silent) {
        this.gateway = gateway;
        this.terminal = terminal;
        this.silent = silent;
    }

    /** Uploads a document's paths, and gives the route that tells the gateway which blob stands for each. */
    public Route uploadAll(Document document, List<Document.Upload> uploads, Route route) {
        List<String> missing = uploads.stream()
                .map(Document.Upload::path)
                .distinct()
                .filter(path -> !Files.exists(resolve(document.folder(), path)))
                .map(path -> document.placeOf(path) + ": there is no file or folder " + resolve(document.folder(), path)
                        + (path.contains("\\") ? "; write / between folders" : ""))
                .toList();
        if (!missing.isEmpty()) {
            throw new CommandFailedException(String.join("\n", missing));
        }
        Route told = route;
        for (Document.Upload upload : uploads) {
            told = upload(document.folder(), upload, told);
        }
        return told;
    }

    public Route upload(Path base, String path, Route route) {
        return upload(base, new Document.Upload(path, null), route);
    }

    /** Returns the file's SHA-256. */
    public String uploadOne(Path file) {
        try {
            return uploadFile(file.toString(), file).substring("sha256:".length());
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(file, e);
        } finally {
            terminal.clearLive();
        }
    }

    /** One folder may be uploaded twice, since each Dockerfile may ignore other files. */
    private Route upload(Path base, Document.Upload upload, Route route) {
        String path = upload.path();
        String dockerfile = upload.dockerfile();
        Path source = resolve(base, path);
        try {
            String digest = Files.isDirectory(source)
                    ? uploadFolder(
                            path, source, dockerfile == null ? FolderArchive.ALL : new DockerIgnore(source, dockerfile))
                    : uploadFile(path, source);
            return route.with("upload", digest + ":" + (dockerfile == null ? "" : "build:" + dockerfile + ":") + path);
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(source, e);
        } finally {
            terminal.clearLive();
        }
    }

    private String uploadFolder(String name, Path folder, FolderArchive.Filter filter) throws IOException {
        Path archive = Files.createTempFile("slipway-", ".tar.gz");
        archive.toFile().deleteOnExit();
        try {
            showLive(columns -> Line.of("Packing " + name));
            FolderArchive.write(folder, archive, filter);
            return uploadFile(name, archive);
        } finally {
            Files.deleteIfExists(archive);
        }
    }

    private String uploadFile(String name, Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new IOException("it is not a file or a folder");
        }
        showLive(columns -> Line.of("Reading " + name));
        String digest = "sha256:" + sha256(file);
        Route blob = Route.of("blobs", digest);
        if (!gateway.has(blob)) {
            long size = Files.size(file);
            gateway.upload(blob, file, silent ? sent -> {} : new Meter(name, size));
            if (!silent) {
                terminal.clearLive();
                terminal.note("Uploaded " + name + " (" + Units.bytes(size) + ")");
            }
        }
        return digest;
    }

    private void showLive(Function<Integer, Line> line) {
        terminal.size()
                .filter(size -> !silent)
                .map(size -> size.columns() - 1)
                .ifPresent(
                        columns -> terminal.showLive(List.of(line.apply(columns).cut(columns))));
    }

    private static Path resolve(Path base, String path) {
        try {
            return path.startsWith("~/")
                    ? Path.of(System.getProperty("user.home"), path.substring(2))
                    : base.resolve(path);
        } catch (InvalidPathException e) {
            throw new CommandFailedException("cannot use the path " + path + ": " + e.getReason(), e);
        }
    }

    public static String sha256(Path file) throws IOException {
        try (DigestOutputStream out =
                new DigestOutputStream(OutputStream.nullOutputStream(), MessageDigest.getInstance("SHA-256"))) {
            Files.copy(file, out);
            return HexFormat.of().formatHex(out.getMessageDigest().digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    /** Shows how far one upload has come. */
    private final class Meter implements LongConsumer {

        private final String name;
        private final long size;
        private final boolean live = terminal.isScreen();
        private final long startedAt = System.nanoTime();
        private long shownAt = startedAt;

        Meter(String name, long size) {
            this.name = name;
            this.size = size;
        }

        @Override
        public void accept(long sent) {
            long now = System.nanoTime();
            if (now - shownAt < (live ? FRAME_NANOS : PLAIN_LINE_NANOS)) {
                return;
            }
            shownAt = now;
            long speed = Math.max(1, (long) (sent * 1e9 / (now - startedAt)));
            Progress progress = new Progress(sent, Optional.of(size), speed, Optional.of((size - sent) / speed));
            if (live) {
                showLive(columns -> {
                    Line label = Line.of("Uploading " + name).cut(columns / 3).add("  ");
                    return label.add(Gauge.draw(progress, columns - label.width(), terminal.hasUnicode()));
                });
            } else {
                terminal.note("Uploading " + name + ": " + Gauge.inWords(progress));
            }
        }
    }
}
