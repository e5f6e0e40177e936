package dev.slipway.delta;

import java.util.zip.CRC32C;

/** From a hash to a position at which it was seen. It has a fixed size and forgets what does not fit, so its answers are guesses. */
final class Index {
    static final int MOST_SLOTS = 1 << 20;
    private static final int BUCKET = 8;
    private static final long POSITION = (1L << Space.POSITION_BITS) - 1;

    /** Each has the top of a hash and a position, or is 0. */
    private final long[] slots;

    Index(long entries) {
        slots = new long[(int) Math.min(MOST_SLOTS, Long.highestOneBit(entries + BUCKET) * 4)];
    }

    /** It has its top bit set. */
    static long hash(byte[] bytes, int offset, int length) {
        var crc = new CRC32C();
        crc.update(bytes, offset, length);
        long mixed = (crc.getValue() + ((long) length << 32)) * 0x9e3779b97f4a7c15L;
        return (mixed ^ (mixed >>> 32)) | Long.MIN_VALUE;
    }

    /** The first position of a hash stays. */
    void put(long hash, long position) {
        int slot = slotOf(hash);
        if (slot >= 0 && slots[slot] == 0) {
            slots[slot] = (hash & ~POSITION) | position;
        }
    }

    /** Negative if it is not known. */
    long find(long hash) {
        int slot = slotOf(hash);
        return slot < 0 || slots[slot] == 0 ? -1 : slots[slot] & POSITION;
    }

    private int slotOf(long hash) {
        for (int i = 0; i < BUCKET; i++) {
            int slot = ((int) hash + i) & (slots.length - 1);
            if (slots[slot] == 0 || ((slots[slot] ^ hash) & ~POSITION) == 0) {
                return slot;
            }
        }
        return -1;
    }
}
