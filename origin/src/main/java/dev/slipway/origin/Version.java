package dev.slipway.origin;

/**
 * What an origin calls the content that it has now.
 *
 * @param tag a strong ETag, or else a time of last change
 * @param path where the content was found, after redirects; a tag means nothing at another path
 */
public record Version(String tag, String path) {

    /** Whether an equal tag proves equal content, even much later. */
    public boolean isStrong() {
        return tag.startsWith("\"");
    }
}
