package dev.slipway.gateway.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.schemas.wire.AvroBytes;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;

/** The keys of a store that begin with one prefix, and how their values are written. */
public record Table<T>(String prefix, Function<T, byte[]> encoder, Function<byte[], T> decoder) {

    private static final String FLEETING = "~";

    public static <T extends SpecificRecord> Table<T> of(String name, Class<T> type) {
        return new Table<>(name + "/", AvroBytes::encode, bytes -> AvroBytes.decode(type, bytes));
    }

    public static Table<String> ofText(String name) {
        return new Table<>(name + "/", text -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8));
    }

    /** A number as a key that sorts as the number does. */
    public static String ascending(long number) {
        String digits = Long.toString(Math.max(0, number));
        return "0".repeat(19 - digits.length()) + digits;
    }

    /** A number as a key that sorts the largest first. */
    public static String descending(long number) {
        return ascending(Long.MAX_VALUE - Math.max(0, number));
    }

    /**
     * For rows that are deleted soon after they are written. The store keeps them apart, because a scan steps over
     * deleted rows until they are compacted away, and among the lasting rows that would take ever longer.
     */
    public Table<T> fleeting() {
        return new Table<>(FLEETING + prefix, encoder, decoder);
    }

    static boolean isFleeting(String key) {
        return key.startsWith(FLEETING);
    }

    /** The part of this table that belongs to one owner. */
    public Table<T> under(String owner) {
        return new Table<>(prefix + owner + "/", encoder, decoder);
    }
}
