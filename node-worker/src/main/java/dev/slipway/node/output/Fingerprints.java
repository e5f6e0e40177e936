package dev.slipway.node.output;

import dev.slipway.schemas.journal.SecretFingerprint;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Makes fingerprints of text, and finds the text again by them alone (Rabin-Karp). A rolling hash could be solved for a
 * short secret, so only sixteen bits of it are kept, and SHA-256 decides. Bytes are held one to a character.
 */
record Fingerprints(long salt) {

    private static final int HINT_SHIFT = Long.SIZE - Short.SIZE;

    interface Match {
        void at(int start, int end);
    }

    SecretFingerprint of(String bytes) {
        long hash = 0;
        for (int i = 0; i < bytes.length(); i++) {
            hash = roll(hash, bytes.charAt(i));
        }
        return new SecretFingerprint(bytes.length(), hint(hash), sha256(bytes));
    }

    void find(Collection<SecretFingerprint> wanted, String bytes, Match match) {
        wanted.stream()
                .collect(Collectors.groupingBy(
                        SecretFingerprint::getLength, Collectors.groupingBy(SecretFingerprint::getHint)))
                .forEach((length, byHint) -> find(length, byHint, bytes, match));
    }

    private void find(int length, Map<Integer, List<SecretFingerprint>> byHint, String bytes, Match match) {
        long hash = 0;
        // What the byte that leaves the window has been multiplied by.
        long weight = roll(1, 0);
        for (int end = 1; end <= bytes.length(); end++) {
            hash = roll(hash, bytes.charAt(end - 1));
            if (end <= length) {
                weight = roll(weight, 0);
            } else {
                hash -= weight * bytes.charAt(end - 1 - length);
            }
            List<SecretFingerprint> candidates = end < length ? null : byHint.get(hint(hash));
            if (candidates != null) {
                String sha256 = sha256(bytes.substring(end - length, end));
                if (candidates.stream().map(SecretFingerprint::getSha256).anyMatch(sha256::equals)) {
                    match.at(end - length, end);
                }
            }
        }
    }

    private long roll(long hash, int next) {
        return (hash + next) * (salt | 1);
    }

    private static int hint(long hash) {
        return (int) (hash >>> HINT_SHIFT);
    }

    private String sha256(String bytes) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(ByteBuffer.allocate(Long.BYTES).putLong(salt).array());
            return HexFormat.of().formatHex(digest.digest(bytes.getBytes(StandardCharsets.ISO_8859_1)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }
}
