package dev.slipway.node.driver.container.oci;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * What an image is built for, in OCI's words.
 *
 * @param variant such as {@code v7}, or empty
 */
record Platform(String os, String architecture, String variant) {

    private static final Pattern LEVEL = Pattern.compile("v(\\d{1,2}).*");

    /** The level is the one that every such processor has, so an image for {@code amd64/v3} is a last resort. */
    static Platform ofNode(String javaArchitecture) {
        return switch (javaArchitecture) {
            case "amd64", "x86_64" -> new Platform("linux", "amd64", "");
            case "aarch64" -> new Platform("linux", "arm64", "");
            case "arm" -> new Platform("linux", "arm", "v7");
            case "x86", "i386" -> new Platform("linux", "386", "");
            default -> new Platform("linux", javaArchitecture, "");
        };
    }

    /** From an index's entry or an image's configuration. */
    static Platform of(JsonNode json) {
        return new Platform(
                Documents.word(json.path("os")),
                Documents.word(json.path("architecture")),
                json.path("variant").asString("").isEmpty() ? "" : Documents.word(json.path("variant")));
    }

    boolean runs(Platform image) {
        return os.equals(image.os) && architecture.equals(image.architecture);
    }

    /** Zero for the same level. Any lower level is nearer than any higher one. */
    int distanceTo(Platform image) {
        int above = image.level() - level();
        return above > 0 ? 100 + above : -above;
    }

    @Override
    public String toString() {
        return os + "/" + architecture + (variant.isEmpty() ? "" : "/" + variant);
    }

    private int level() {
        Matcher level = LEVEL.matcher(variant);
        if (level.matches()) {
            return Integer.parseInt(level.group(1));
        }
        return switch (architecture) {
            case "arm64" -> 8;
            case "arm" -> 7;
            default -> 1;
        };
    }
}
