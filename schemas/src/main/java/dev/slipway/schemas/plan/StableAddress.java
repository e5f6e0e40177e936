package dev.slipway.schemas.plan;

import java.util.Optional;

/** The address that a dependent is given for a stable port. It has no host, since the dependent's own node serves it. */
public final class StableAddress {
    private StableAddress() {}

    public static String of(int number) {
        return ":" + number;
    }

    public static boolean isOne(String address) {
        return address.startsWith(":") && address.lastIndexOf(':') == 0;
    }

    public static Optional<Integer> numberIn(String address) {
        return isOne(address) ? Optional.of(Integer.valueOf(address.substring(1))) : Optional.empty();
    }
}
