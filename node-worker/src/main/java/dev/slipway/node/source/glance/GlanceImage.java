package dev.slipway.node.source.glance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.Sha256;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpService;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * An image's record in Glance. Its data never changes once it is there.
 *
 * @param algorithm as Java names it; empty, as is the hash, if Glance has none
 */
record GlanceImage(String id, String algorithm, String hash) {

    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final int NOT_FOUND = 404;
    private static final int MOST_LISTED = 20;

    /** By its ID, or else by a name that only one image has. */
    static GlanceImage find(HttpService glance, String idOrName) throws Fault, InterruptedException {
        if (ID.matcher(idOrName).matches()) {
            HttpService.Reply reply = glance.get("/images/" + idOrName.toLowerCase(Locale.ROOT));
            if (reply.status() != NOT_FOUND) {
                return of(reply.json());
            }
        }
        // Glance reads what precedes a colon as an operator, unless "eq:" comes first.
        String filter = URLEncoder.encode("eq:" + idOrName, UTF_8).replace("+", "%20");
        JsonNode page =
                glance.get("/images?limit=" + MOST_LISTED + "&name=" + filter).json();
        List<JsonNode> matches = page.path("images")
                .valueStream()
                .filter(image -> image.path("name").asString("").equals(idOrName))
                .toList();
        if (matches.size() == 1) {
            return of(matches.get(0));
        }
        throw Fault.permanent(
                ErrorCode.ARTIFACT_NOT_FOUND,
                matches.isEmpty()
                        ? "none"
                        : matches.stream()
                                .map(image -> "%s (%s, created %s)"
                                        .formatted(word(image, "id"), word(image, "status"), word(image, "created_at")))
                                .collect(Collectors.joining(
                                        ", ",
                                        "several: ",
                                        (page.has("next") ? " and more" : "") + "; name one by its ID")));
    }

    /** Throws unless the file has the hash that Glance gives. */
    void verify(Path file, LongConsumer bytesRead) throws StepFailure, IOException, InterruptedException {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new StepFailure(
                    ErrorCode.BAD_ARTIFACT, "expected a hash that Java has and found that Glance uses " + algorithm, e);
        }
        String found = Sha256.hash(file, digest, bytesRead);
        if (!found.equalsIgnoreCase(hash)) {
            throw new StepFailure(
                    ErrorCode.CHECKSUM_MISMATCH,
                    "expected the image %s with the %s %s, as Glance says, and found %s"
                            .formatted(id, algorithm, hash, found));
        }
    }

    private static GlanceImage of(JsonNode image) throws Fault {
        String id = word(image, "id").toLowerCase(Locale.ROOT);
        String status = word(image, "status");
        if (!ID.matcher(id).matches()) {
            throw Fault.permanent(ErrorCode.ARTIFACT_NOT_FOUND, "an answer that describes no image");
        } else if (Set.of("saving", "importing").contains(status)) {
            throw Fault.passing("that " + id + " is still " + status);
        } else if (!status.equals("active")) {
            throw Fault.permanent(
                    ErrorCode.ARTIFACT_NOT_FOUND, "that " + id + " is " + status + ", with no data to download");
        } else if (!word(image, "os_hash_value").isEmpty()) {
            String algorithm = word(image, "os_hash_algo")
                    .toUpperCase(Locale.ROOT)
                    .replaceFirst("^SHA(\\d+)$", "SHA-$1")
                    .replace("SHA3_", "SHA3-");
            return new GlanceImage(id, algorithm, word(image, "os_hash_value"));
        }
        // Older images, and those that were added by their location, have an MD5 at most.
        return new GlanceImage(id, word(image, "checksum").isEmpty() ? "" : "MD5", word(image, "checksum"));
    }

    /** Safe in a message and a URL. Empty if it is null. */
    private static String word(JsonNode image, String field) {
        String text = image.path(field).asString("");
        return text.matches("[\\w:.+-]{1,128}") ? text : "";
    }
}
