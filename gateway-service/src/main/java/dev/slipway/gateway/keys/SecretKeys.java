package dev.slipway.gateway.keys;

import com.nimbusds.jose.EncryptionMethod;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWEAlgorithm;
import com.nimbusds.jose.JWEHeader;
import com.nimbusds.jose.JWEObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.DirectDecrypter;
import com.nimbusds.jose.crypto.DirectEncrypter;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.gen.OctetSequenceKeyGenerator;
import dev.slipway.gateway.http.ApiException;
import java.text.ParseException;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Seals secrets for Kafka. The keys are numbered, and the newest seals. Older ones stay, to open what a backup holds. */
@Component
public final class SecretKeys {

    private static final int BITS = 256;

    private final KeyFolder folder;

    SecretKeys(KeyFolder folder) {
        this.folder = folder;
    }

    /** A JWE that opens under this environment and name alone, so that no record can be passed off as another. */
    public String seal(String environment, String name, String value) {
        int number = Math.max(1, newest());
        var header = new JWEHeader.Builder(JWEAlgorithm.DIR, EncryptionMethod.A256GCM)
                .keyID(Integer.toString(number))
                .subject(environment + "/" + name)
                .build();
        try {
            var jwe = new JWEObject(header, new Payload(value));
            jwe.encrypt(new DirectEncrypter(OctetSequenceKey.parse(create(number))));
            return jwe.serialize();
        } catch (JOSEException | ParseException e) {
            throw ApiException.unavailable("The key %s in %s is damaged.".formatted(fileOf(number), folder));
        }
    }

    /** Empty if this gateway lacks the key. */
    public Optional<String> open(String environment, String name, String sealed) {
        try {
            JWEObject jwe = JWEObject.parse(sealed);
            Optional<String> key =
                    folder.read(fileOf(Integer.parseInt(jwe.getHeader().getKeyID())));
            if (key.isEmpty()
                    || !(environment + "/" + name).equals(jwe.getHeader().getSubject())) {
                return Optional.empty();
            }
            jwe.decrypt(new DirectDecrypter(OctetSequenceKey.parse(key.get())));
            return Optional.of(jwe.getPayload().toString());
        } catch (JOSEException | ParseException | NumberFormatException underAnotherKey) {
            return Optional.empty();
        }
    }

    /** A new first key in a folder that has only failed to mount, or is not shared, would split the secrets in two. */
    public void requireUnless(boolean noSecretExists) {
        if (!noSecretExists && newest() == 0) {
            throw ApiException.conflict(
                    "Secrets exist, and this gateway has none of their keys in " + folder
                            + ". Give it the folder that the others have, or restore that. If it is lost, remove all secrets and receivers, and set them again.");
        }
    }

    /** Returns the number of the new key. */
    public int rotate() {
        int number = newest() + 1;
        create(number);
        return number;
    }

    /** 0 before the first. */
    private int newest() {
        return folder.names().stream()
                .filter(name -> name.matches("secrets-\\d{1,9}\\.jwk"))
                .mapToInt(name -> Integer.parseInt(name.replaceAll("\\D", "")))
                .max()
                .orElse(0);
    }

    private String create(int number) {
        return folder.readOrCreate(fileOf(number), () -> {
            try {
                return new OctetSequenceKeyGenerator(BITS).generate().toJSONString();
            } catch (JOSEException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    private static String fileOf(int number) {
        return "secrets-" + number + ".jwk";
    }
}
