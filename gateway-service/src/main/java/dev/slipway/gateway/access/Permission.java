package dev.slipway.gateway.access;

import java.util.Locale;
import java.util.stream.Stream;

/** A caller's role. From READ on, each includes those before it. */
public enum Permission {
    /** A JWT that names no role, or a sign-in code. */
    NONE,
    /** A node, which fetches blobs, shares builds and does nothing else. */
    NODE,
    READ,
    ANNOUNCE,
    DEPLOY,
    ADMIN;

    /** The role that a token or a claim names, in any letter case; NONE for anything else. */
    public static Permission named(String name) {
        return Stream.of(READ, ANNOUNCE, DEPLOY, ADMIN)
                .filter(role -> role.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(NONE);
    }

    public String spelling() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean includes(Permission other) {
        return compareTo(other) >= 0;
    }
}
