package dev.slipway.cli.document;

import static java.util.Objects.requireNonNull;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Progress;
import dev.slipway.cli.api.RefusedException;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import dev.slipway.cli.watch.Gauge;
import dev.slipway.cli.watch.Savings;
import dev.slipway.delta.Allowance;
import dev.slipway.delta.DeltaException;
import dev.slipway.delta.DeltaMaker;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Uploads the files and folders that a user names by path, unless the gateway has them already. */
public final class Uploader {

    /** In a folder that an {@code artifact.path} names, it lists what is not uploaded. */
    public static final String IGNORE_FILE = ".slipwayignore";

    private static final long FRAME_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long PLAIN_LINE_NANOS = TimeUnit.SECONDS.toNanos(3);

    private static final Duration SHORTEST_COMPARING = Duration.ofSeconds(15);

    private final Gateway gateway;
    private final EarlierUploads earlier;
    private final Terminal terminal;
    private final boolean silent;

    public Uploader(Gateway gateway, Map<String, String> variables, Terminal terminal, boolean silent) {
        this.earlier = new EarlierUploads(variables, gateway.url());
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

    /** For data, of which no copy is kept. Returns the file's SHA-256. */
    public String uploadOne(Path file) {
        try {
            return uploadFile(file.toString(), file, null).substring("sha256:".length());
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
                            path,
                            source,
                            dockerfile == null ? DockerIgnore.ofArtifact(source) : new DockerIgnore(source, dockerfile))
                    : uploadFile(path, source, source);
            return route.with("upload", digest + ":" + upload.key());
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
            return uploadFile(name, archive, folder);
        } finally {
            Files.deleteIfExists(archive);
        }
    }

    /** @param source what the file is made from, if the next upload from there may be a delta */
    private String uploadFile(String name, Path file, @Nullable Path source) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new IOException("it is not a file or a folder");
        }
        showLive(columns -> Line.of("Reading " + name));
        String sha256 = sha256(file);
        Route blob = Route.of("blobs", "sha256:" + sha256);
        if (!gateway.has(blob)) {
            Optional<EarlierUploads.Earlier> base = Optional.ofNullable(source)
                    .flatMap(earlier::find)
                    .filter(found -> gateway.has(Route.of("blobs", "sha256:" + found.sha256())));
            long rate = base.isPresent() && sendDelta(name, file, blob, base.get())
                    ? base.get().bytesPerSecond()
                    : sendWhole(name, file, blob);
            if (source != null) {
                earlier.remember(source, file, sha256, rate);
            }
        }
        return "sha256:" + sha256;
    }

    /** Returns its bytes a second. */
    private long sendWhole(String name, Path file, Route blob) throws IOException {
        long began = System.nanoTime();
        send(name, file, blob, Units.bytes(Files.size(file)));
        return (long) (Files.size(file) * 1e9 / (System.nanoTime() - began));
    }

    /** Returns whether the gateway now has the file. Making the delta may take half as long as sending the file would. */
    private boolean sendDelta(String name, Path file, Route blob, EarlierUploads.Earlier base) throws IOException {
        long size = Files.size(file);
        Path delta = earlier.draft();
        delta.toFile().deleteOnExit();
        try {
            showLive(columns -> Line.of("Comparing " + name + " with its last upload"));
            Duration time = Duration.ofSeconds(size / Math.max(1, base.bytesPerSecond()) / 2)
                    .plus(SHORTEST_COMPARING);
            DeltaMaker.make(
                    base.file(),
                    file,
                    true,
                    delta,
                    new Allowance(
                            requireNonNull(delta.getParent()), bytes -> {}, time, Files.size(base.file()) + size));
            send(
                    name,
                    delta,
                    blob.then("delta").with("base", base.sha256()),
                    Savings.inWords(Files.size(delta), size) + ", as a delta");
            return true;
        } catch (IOException | RefusedException | LinkageError e) {
            tell("Sending all of " + name + (e instanceof DeltaException ? ": expected a delta and found " : ": ")
                    + e.getMessage());
            return false;
        } finally {
            Files.deleteIfExists(delta);
        }
    }

    private void send(String name, Path file, Route route, String amount) throws IOException {
        gateway.upload(route, file, silent ? sent -> {} : new Meter(name, Files.size(file)));
        tell("Uploaded " + name + " (" + amount + ")");
    }

    private void tell(String news) {
        if (!silent) {
            terminal.clearLive();
            terminal.note(news);
        }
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
