package dev.slipway.node.unpack;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.slipway.delta.Compression;
import dev.slipway.node.failure.StepFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Finds a file that is not what its name says, such as the page with which a server asks for a login. */
final class Impostors {

    private static final Pattern PACKED = Pattern.compile("(?i).*\\.(zip|jar|war|tar|tgz|txz|tbz2|gz|xz|zst|bz2)");
    private static final Pattern A_PAGE = Pattern.compile("(?i).*\\.(x?html?|php|svg|xml|txt|md|tmpl|tpl)");

    /** As browsers tell a page that comes without a type, after any byte order mark, white space and declaration. */
    private static final Pattern HTML = Pattern.compile(
            "(?is)\\W{0,3}?\\s*(<\\?xml[^>]*>\\s*)?(?><!--.*?-->\\s*)*+<(!doctype\\s+html|html|head|body|script|meta|title)[\\s>]");

    private static final int BEGINNING = 4096;

    private Impostors() {}

    /** For a file that is no archive. One that is compressed is judged by its content, since a server may compress its page. */
    static void refuse(Path file, String fileName) throws StepFailure, IOException {
        String beginning;
        try (InputStream raw = Files.newInputStream(file);
                InputStream in = Compression.undo(raw)) {
            beginning = new String(in.readNBytes(BEGINNING), ISO_8859_1);
        }
        String name = Compression.isOn(file) ? Compression.withoutSuffix(fileName) : fileName;
        String expected = "the content of " + BadArchive.quoted(fileName);
        if (HTML.matcher(beginning).lookingAt() && !A_PAGE.matcher(name).matches()) {
            throw BadArchive.found(
                    expected,
                    "a web page, as when the server asks for a login; 'artifact.auth' gives one. A page that is meant needs an 'artifact.name' with .html");
        } else if (PACKED.matcher(name).matches() && !beginning.startsWith("PK") && !beginning.startsWith("#!")) {
            throw BadArchive.found(
                    expected,
                    (beginning.isEmpty() ? "an empty file" : "a file of another kind")
                            + "; if that is right, give it another 'artifact.name'");
        }
    }
}
