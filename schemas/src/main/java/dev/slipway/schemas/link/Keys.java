package dev.slipway.schemas.link;

import com.nimbusds.jose.EncryptionMethod;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWEAlgorithm;
import com.nimbusds.jose.JWEHeader;
import com.nimbusds.jose.JWEObject;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.ECDHDecrypter;
import com.nimbusds.jose.crypto.ECDHEncrypter;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.ECDSAVerifier;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import dev.slipway.trust.Pin;
import java.security.KeyPair;
import java.text.ParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The key of a node or of an installation, on the curve P-256. Text that is not what it should be is an illegal argument. */
public final class Keys {

    private Keys() {}

    public static ECKey generate() {
        return attempt("a key", () -> new ECKeyGenerator(Curve.P_256).generate());
    }

    public static ECKey parse(String jwk) {
        ECKey key = attempt("a key", () -> ECKey.parse(jwk));
        if (!key.getCurve().equals(Curve.P_256)) {
            throw new IllegalArgumentException("expected a key on the curve P-256");
        }
        return key;
    }

    public static KeyPair pairOf(ECKey key) {
        return attempt("a key", key::toKeyPair);
    }

    public static Pin pinOf(ECKey key) {
        return Pin.of(pairOf(key).getPublic());
    }

    /** Text, and the key that has signed it. */
    public record Signed(String text, ECKey signer) {}

    /** A JWS that carries its own public key. */
    public static String sign(String text, ECKey key) {
        var jws = new JWSObject(
                new JWSHeader.Builder(JWSAlgorithm.ES256).jwk(key.toPublicJWK()).build(), new Payload(text));
        return attempt("a signature", () -> {
            jws.sign(new ECDSASigner(key));
            return jws.serialize();
        });
    }

    /** Whether the signer is anyone in particular is for the caller to see. */
    public static Signed verify(String compact) {
        return attempt("a signature", () -> {
            JWSObject jws = JWSObject.parse(compact);
            if (jws.getHeader().getJWK() instanceof ECKey key
                    && key.getCurve().equals(Curve.P_256)
                    && jws.verify(new ECDSAVerifier(key))) {
                return new Signed(jws.getPayload().toString(), key);
            }
            throw new JOSEException("it does not hold");
        });
    }

    /** A JWE that only the holder of the private key opens. */
    public static String seal(Map<String, String> secrets, ECKey recipient) {
        var header = new JWEHeader.Builder(JWEAlgorithm.ECDH_ES, EncryptionMethod.A256GCM)
                .keyID(pinOf(recipient).hex())
                .build();
        var jwe = new JWEObject(header, new Payload(Map.<String, Object>copyOf(secrets)));
        return attempt("sealed secrets", () -> {
            jwe.encrypt(new ECDHEncrypter(recipient));
            return jwe.serialize();
        });
    }

    public static Map<String, String> open(String sealed, List<ECKey> keys) {
        return attempt("sealed secrets", () -> {
            JWEObject jwe = JWEObject.parse(sealed);
            jwe.decrypt(new ECDHDecrypter(keys.stream()
                    .filter(key -> pinOf(key).hex().equals(jwe.getHeader().getKeyID()))
                    .findFirst()
                    .orElseThrow(() -> new JOSEException("they are for another key"))));
            Map<String, String> secrets = new HashMap<>();
            jwe.getPayload().toJSONObject().forEach((name, value) -> secrets.put(name, value.toString()));
            return secrets;
        });
    }

    private static <T> T attempt(String expected, Work<T> work) {
        try {
            return work.run();
        } catch (JOSEException | ParseException e) {
            throw new IllegalArgumentException("expected " + expected + ", but " + e.getMessage(), e);
        }
    }

    private interface Work<T> {
        T run() throws JOSEException, ParseException;
    }
}
