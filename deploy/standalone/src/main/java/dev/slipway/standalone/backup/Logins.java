package dev.slipway.standalone.backup;

/** The credentials of an {@code up}. Part of the file's format. */
public record Logins(String token, String nodeCredential, String ownerPassword, String readerPassword) {

    @Override
    public String toString() {
        return "Logins";
    }
}
