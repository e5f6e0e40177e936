package dev.slipway.node.source.flist;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorInputStream;
import org.bouncycastle.crypto.digests.Blake2bDigest;

/**
 * A piece of a file: raw Snappy, then AES-256-GCM, or XXTEA in the older format. Both names are in hex.
 *
 * @param id the BLAKE2b of the encrypted bytes
 * @param key that of the plain ones. For AES, its first 12 bytes are the nonce
 */
record Block(String id, String key) {

    static final int MAX_PLAIN_BYTES = 512 << 10;

    /** Snappy may add a sixth. */
    static final int MAX_STORED_BYTES = 640 << 10;

    static final int HASH_BYTES = 32;
    static final int OLDER_HASH_BYTES = 16;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    /** The cipher's tag cannot tell, since whoever has the flist has the key. 0-fs checks only the plain bytes, so older IDs need be no hashes. */
    boolean isStoredAs(byte[] stored) {
        try {
            return isOlder()
                    ? hash(open(stored), OLDER_HASH_BYTES).equals(key)
                    : hash(stored, HASH_BYTES).equals(id);
        } catch (StepFailure unopenable) {
            return false;
        }
    }

    byte[] open(byte[] stored) throws StepFailure {
        try (var plain = new SnappyCompressorInputStream(new ByteArrayInputStream(decrypt(stored)), MAX_PLAIN_BYTES)) {
            if (plain.getSize() > MAX_PLAIN_BYTES) {
                throw bad("more than 512 KiB in it");
            }
            return plain.readNBytes(MAX_PLAIN_BYTES);
        } catch (GeneralSecurityException e) {
            throw bad("that its key does not fit");
        } catch (IOException | IllegalArgumentException e) {
            throw bad("no Snappy data in it");
        }
    }

    static String hash(byte[] bytes, int length) {
        var digest = new Blake2bDigest(length * Byte.SIZE);
        digest.update(bytes, 0, bytes.length);
        byte[] hash = new byte[length];
        digest.doFinal(hash, 0);
        return HexFormat.of().formatHex(hash);
    }

    private boolean isOlder() {
        return key.length() == 2 * OLDER_HASH_BYTES;
    }

    private byte[] decrypt(byte[] stored) throws GeneralSecurityException {
        byte[] secret = HexFormat.of().parseHex(key);
        if (isOlder()) {
            return Xxtea.decrypt(stored, secret);
        }
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                Cipher.DECRYPT_MODE,
                new SecretKeySpec(secret, "AES"),
                new GCMParameterSpec(TAG_BITS, secret, 0, NONCE_BYTES));
        return cipher.doFinal(stored);
    }

    private StepFailure bad(String found) {
        return new StepFailure(ErrorCode.BAD_ARTIFACT, "expected to open the block " + id + " and found " + found);
    }
}
