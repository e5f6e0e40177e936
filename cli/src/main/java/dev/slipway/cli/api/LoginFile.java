package dev.slipway.cli.api;

import static java.util.Objects.requireNonNull;

import dev.slipway.trust.Pin;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Keeps the logins where only their owner can read them. A crash leaves the old file or the new one. */
public record LoginFile(Path file) {

    public Logins read() {
        try {
            Json json = Json.tryParse(Files.readAllBytes(file))
                    .filter(found -> found.has("logins"))
                    .orElseThrow(this::damaged);
            SortedMap<String, Connection> byName = new TreeMap<>();
            json.map("logins").forEach((name, login) -> byName.put(name, connection(name, login)));
            return new Logins(byName, json.has("current") ? json.text("current") : null);
        } catch (NoSuchFileException e) {
            return Logins.NONE;
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(file, e);
        }
    }

    /** Holds a lock from reading to writing, so that two commands at once lose no login. */
    public Logins update(UnaryOperator<Logins> change) {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder, mode("rwx------"));
            }
            try (FileChannel lock = FileChannel.open(
                    folder.resolve("logins.lock"),
                    Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                    mode("rw-------"))) {
                lock.lock();
                Logins changed = change.apply(read());
                write(changed, folder.resolve("logins.new"));
                return changed;
            }
        } catch (IOException e) {
            throw CommandFailedException.cannotWrite(file, e);
        }
    }

    private void write(Logins logins, Path draft) throws IOException {
        Map<String, Json> entries = new TreeMap<>();
        logins.byName().forEach((name, login) -> entries.put(name, json(login)));
        String text = Json.object()
                .with("current", logins.current())
                .with("logins", entries)
                .toIndentedText();
        Files.deleteIfExists(draft);
        Files.writeString(
                Files.createFile(draft, mode("rw-------")),
                text + "\n",
                StandardOpenOption.WRITE,
                StandardOpenOption.SYNC);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private static Json json(Connection login) {
        return Json.object()
                .with("url", login.url().text())
                .with("pin", login.pin() == null ? null : login.pin().hex())
                .with("token", login.token());
    }

    private Connection connection(String name, Json login) {
        GatewayUrl url = GatewayUrl.parse(login.text("url")).orElseThrow(this::damaged);
        Pin pin = login.has("pin") ? Pin.parse(login.text("pin")).orElseThrow(this::damaged) : null;
        if (!Connection.isToken(login.text("token")) || (pin != null && !url.isHttps())) {
            throw damaged();
        }
        return new Connection(url, pin, login.text("token"), name);
    }

    private CommandFailedException damaged() {
        return new CommandFailedException(file + " is damaged; mend it, or delete it and log in again");
    }

    private static FileAttribute<Set<PosixFilePermission>> mode(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }
}
