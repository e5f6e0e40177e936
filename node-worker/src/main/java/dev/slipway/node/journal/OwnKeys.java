package dev.slipway.node.journal;

import static java.util.Objects.requireNonNull;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.schemas.folder.PrivateFolders;
import dev.slipway.schemas.journal.StoredKeys;
import dev.slipway.schemas.link.Keys;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The node's key, which is made when it is first needed and never leaves the data folder. Thread-safe. */
public final class OwnKeys {

    private final Path file;
    private @Nullable List<ECKey> keys;

    public OwnKeys(Path dataFolder) {
        file = dataFolder.resolve("journal").resolve("keys.avro");
    }

    public synchronized ECKey current() throws IOException {
        List<ECKey> all = all();
        return all.isEmpty() ? renew() : all.get(all.size() - 1);
    }

    /** For one that has been revoked. It is kept, to open the secrets of instances that run on. */
    public synchronized ECKey renew() throws IOException {
        ECKey key = Keys.generate();
        List<ECKey> more = Stream.concat(all().stream(), Stream.of(key)).toList();
        PrivateFolders.forOwner(requireNonNull(file.getParent()));
        AvroFile.write(
                file, new StoredKeys(more.stream().map(ECKey::toJSONString).toList()));
        keys = more;
        return key;
    }

    public synchronized List<ECKey> all() throws IOException {
        if (keys == null) {
            keys = AvroFile.read(file, StoredKeys.class).stream()
                    .flatMap(stored -> stored.getJwks().stream())
                    .map(Keys::parse)
                    .toList();
        }
        return keys;
    }
}
