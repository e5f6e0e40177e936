package dev.slipway.schemas.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;

/**
 * A receipt is a hash of where content came from and who got it: one environment, or anyone. A URL counts with its login
 * and its query, so only those who know them can show its receipt. Each list has first the one that a download earns.
 */
public final class Receipts {

    public static final String IMAGE_PART = "a part of an image";
    public static final String FLIST_BLOCK = "a block of an flist";

    /** No environment has this name. */
    private static final String ANYONE = "*";

    /** The others may be reached with a right that the node has granted, which no plan shows. */
    private static final Set<SourceKind> OPEN_TO_ALL = EnumSet.of(SourceKind.URL, SourceKind.FLIST, SourceKind.IMAGE);

    private Receipts() {}

    /** Whether the environment is known to have a right to the digest, and so needs no receipt. */
    public static boolean areNeedless(Source source) {
        return source.getPinState() == PinState.CONFIRMED && source.getSha256() != null;
    }

    /** @param hasSecret whether the plan names {@code auth} */
    public static List<String> forSource(String environment, Source source, boolean hasSecret) {
        Git git = source.getGit();
        List<Object> parts = new ArrayList<>(Arrays.asList(
                source.getKind(),
                source.getLocation(),
                source.getMirrors(),
                source.getRevision(),
                git == null ? null : Arrays.asList(git.getRef(), git.getBuild(), git.getOutput())));
        Optional.ofNullable(source.getBuild()).map(Sources::partsOf).ifPresent(parts::add);
        String subject = JsonMapper.shared().writeValueAsString(parts);
        return forSubject(environment, subject, OPEN_TO_ALL.contains(source.getKind()) && !hasSecret);
    }

    /** @param anonymous whether it is asked for without any credential */
    public static List<String> forSubject(String environment, String subject, boolean anonymous) {
        String common = receipt(ANYONE, subject);
        return anonymous ? List.of(common) : List.of(receipt(environment, subject), common);
    }

    private static String receipt(String holder, String subject) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest((holder + "\n" + subject).getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }
}
