package dev.slipway.node.transfer;

import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * On whose behalf an artifact is fetched. A receipt is a hash of where content came from and who got it: one
 * environment, or anyone. A URL counts with its login and its query, so only those who know them can show its receipt.
 *
 * @param hasSecret whether the plan names {@code auth}
 */
public record Requester(String environment, boolean hasSecret) {

    public static final String IMAGE_PART = "a part of an image";

    /** No environment has this name. */
    private static final String ANYONE = "*";

    /** The others may be reached with a right that the node has granted, which no plan shows. */
    private static final Set<SourceKind> OPEN_TO_ALL = EnumSet.of(SourceKind.URL, SourceKind.FLIST, SourceKind.IMAGE);

    /** The receipts for the layers that these environments have pulled, and for public ones if there is any environment. */
    public static List<String> imagePartsOf(List<String> environments) {
        return environments.stream()
                .flatMap(environment -> Stream.of(environment, ANYONE))
                .distinct()
                .map(holder -> receipt(holder, IMAGE_PART))
                .toList();
    }

    /** To the file that the source's digest stands for. */
    public Access accessTo(Source source) {
        if (isConfirmed(source)) {
            return Access.ANY;
        }
        Git git = source.getGit();
        String subject = JsonMapper.shared()
                .writeValueAsString(Arrays.asList(
                        source.getKind(),
                        source.getLocation(),
                        source.getMirrors(),
                        source.getRevision(),
                        git == null ? null : Arrays.asList(git.getRef(), git.getBuild(), git.getOutput())));
        return access(subject, OPEN_TO_ALL.contains(source.getKind()) && !hasSecret);
    }

    /**
     * To what that file names, such as an image's layers. Having the file shows no right to those, and the source that
     * gave them does not matter.
     *
     * @param anonymous whether they are asked for without any credential
     */
    public Access accessToParts(Source source, String subject, boolean anonymous) {
        return isConfirmed(source)
                ? new Access(List.of(receipt(environment, subject), receipt(ANYONE, subject), Access.UNRECORDED))
                : access(subject, anonymous);
    }

    private Access access(String subject, boolean anonymous) {
        String common = receipt(ANYONE, subject);
        return new Access(anonymous ? List.of(common) : List.of(receipt(environment, subject), common));
    }

    private static boolean isConfirmed(Source source) {
        return source.getPinState() == PinState.CONFIRMED && source.getSha256() != null;
    }

    private static String receipt(String holder, String subject) {
        return Sha256.of(holder + "\n" + subject);
    }
}
