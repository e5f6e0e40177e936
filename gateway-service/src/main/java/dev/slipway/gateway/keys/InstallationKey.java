package dev.slipway.gateway.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.schemas.link.Keys;
import dev.slipway.trust.Pin;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** The key by which nodes and clients know this installation, whichever gateway answers and wherever it has moved. */
@Component
public final class InstallationKey {

    private static final String MAC = "HmacSHA256";

    private final SingletonSupplier<ECKey> key;

    InstallationKey(KeyFolder folder) {
        key = SingletonSupplier.of(() -> Keys.parse(
                folder.readOrCreate("installation.jwk", () -> Keys.generate().toJSONString())));
    }

    public Pin pin() {
        return Keys.pinOf(key.obtain());
    }

    public KeyPair pair() {
        return Keys.pairOf(key.obtain());
    }

    public String sign(String text) {
        return Keys.sign(text, key.obtain());
    }

    /** A digest that every gateway can make again, and nobody else. The purpose keeps those of different uses apart. */
    public String digest(String purpose, String text) {
        try {
            Mac mac = Mac.getInstance(MAC);
            mac.init(new SecretKeySpec(key.obtain().getD().decode(), MAC));
            return HexFormat.of().formatHex(mac.doFinal((purpose + "\n" + text).getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
