package dev.slipway.node.transfer;

import dev.slipway.schemas.plan.Receipts;
import dev.slipway.schemas.plan.Source;
import java.util.stream.Stream;

/**
 * On whose behalf an artifact is fetched.
 *
 * @param hasSecret whether the plan names {@code auth}
 */
public record Requester(String environment, boolean hasSecret) {

    /** To the file that the source's digest stands for. */
    public Access accessTo(Source source) {
        return Receipts.areNeedless(source)
                ? Access.ANY
                : new Access(Receipts.forSource(environment, source, hasSecret));
    }

    /**
     * To what that file names, such as an image's layers. Having the file shows no right to those, and the source that
     * gave them does not matter.
     *
     * @param anonymous whether they are asked for without any credential
     */
    public Access accessToParts(Source source, String subject, boolean anonymous) {
        return new Access(
                Receipts.areNeedless(source)
                        ? Stream.concat(
                                        Receipts.forSubject(environment, subject, false).stream(),
                                        Stream.of(Access.UNRECORDED))
                                .toList()
                        : Receipts.forSubject(environment, subject, anonymous));
    }
}
