package dev.slipway.trust;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The SHA-256 of a public key as a certificate holds it, in 64 lower-case hex digits. */
public record Pin(String hex) {

    private static final Pattern FORM = Pattern.compile("[0-9a-f]{64}");

    public Pin {
        if (!FORM.matcher(hex).matches()) {
            throw new IllegalArgumentException("expected a pin of 64 hex digits");
        }
    }

    public static Pin of(PublicKey key) {
        try {
            return new Pin(HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(key.getEncoded())));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public static Optional<Pin> parse(String text) {
        return Optional.of(text.strip().toLowerCase(Locale.ROOT))
                .filter(FORM.asMatchPredicate())
                .map(Pin::new);
    }

    /** As {@code curl --pinnedpubkey} takes it. */
    public String forCurl() {
        return "sha256//" + Base64.getEncoder().encodeToString(HexFormat.of().parseHex(hex));
    }

    /**
     * Whether whoever has proved the first certificate's key has the pinned key, or one that the pinned key has signed.
     * Names and dates play no part, so a wrong clock does no harm.
     */
    public boolean vouchesFor(List<X509Certificate> chain) {
        PublicKey proved = chain.get(0).getPublicKey();
        return equals(of(proved))
                || chain.stream()
                        .map(X509Certificate::getPublicKey)
                        .filter(key -> equals(of(key)))
                        .anyMatch(pinned -> chain.stream()
                                .anyMatch(link -> link.getPublicKey().equals(proved) && isSigned(link, pinned)));
    }

    @Override
    public String toString() {
        return hex;
    }

    private static boolean isSigned(X509Certificate certificate, PublicKey signer) {
        try {
            certificate.verify(signer);
            return true;
        } catch (GeneralSecurityException byAnother) {
            return false;
        }
    }
}
