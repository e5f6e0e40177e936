package dev.slipway.node.source.flist;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.util.Arrays;

/** Corrected Block TEA, in little-endian words, of which the last says how many bytes the plain text has. */
final class Xxtea {

    private static final int DELTA = 0x9e3779b9;

    private Xxtea() {}

    /** @param key 16 bytes */
    static byte[] decrypt(byte[] encrypted, byte[] key) throws GeneralSecurityException {
        if (encrypted.length < 2 * Integer.BYTES || encrypted.length % Integer.BYTES != 0) {
            throw new GeneralSecurityException("not a whole number of words");
        }
        int[] words = wordsOf(encrypted);
        int[] keys = wordsOf(key);
        int count = words.length;
        for (int round = 6 + 52 / count; round > 0; round--) {
            int sum = round * DELTA;
            for (int i = count - 1; i >= 0; i--) {
                int before = words[i == 0 ? count - 1 : i - 1];
                int after = words[i == count - 1 ? 0 : i + 1];
                words[i] -= (((before >>> 5) ^ (after << 2)) + ((after >>> 3) ^ (before << 4)))
                        ^ ((sum ^ after) + (keys[(i ^ (sum >>> 2)) & 3] ^ before));
            }
        }
        int room = encrypted.length - Integer.BYTES;
        int length = words[count - 1];
        if (length > room || length <= room - Integer.BYTES) {
            throw new GeneralSecurityException("another key's");
        }
        ByteBuffer plain = ByteBuffer.allocate(encrypted.length).order(ByteOrder.LITTLE_ENDIAN);
        plain.asIntBuffer().put(words);
        return Arrays.copyOf(plain.array(), length);
    }

    private static int[] wordsOf(byte[] bytes) {
        int[] words = new int[bytes.length / Integer.BYTES];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(words);
        return words;
    }
}
