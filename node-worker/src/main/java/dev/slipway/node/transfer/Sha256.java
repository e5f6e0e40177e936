package dev.slipway.node.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;

/** Digests as 64 lower-case hex digits. */
public final class Sha256 {

    private static final Pattern FORM = Pattern.compile("[0-9a-f]{64}");

    private Sha256() {}

    public static boolean isOne(String text) {
        return FORM.matcher(text).matches();
    }

    static MessageDigest begin() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    static String finish(MessageDigest digest) {
        return HexFormat.of().formatHex(digest.digest());
    }

    public static String of(String text) {
        MessageDigest digest = begin();
        digest.update(text.getBytes(UTF_8));
        return finish(digest);
    }

    public static String of(Path file) throws IOException, InterruptedException {
        return hash(file, begin(), bytes -> {});
    }

    /** The same by any algorithm. */
    public static String hash(Path file, MessageDigest digest, LongConsumer bytesRead)
            throws IOException, InterruptedException {
        long total = 0;
        byte[] buffer = new byte[64 * 1024];
        try (InputStream in = Files.newInputStream(file)) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                digest.update(buffer, 0, count);
                total += count;
                bytesRead.accept(total);
            }
        }
        return finish(digest);
    }
}
