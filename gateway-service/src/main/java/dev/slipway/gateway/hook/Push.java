package dev.slipway.gateway.hook;

import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.request.Announcement;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A branch or a tag has moved. Followers look it up anew, so a push that is told of late takes nobody back. */
record Push(String key, String ref, String commit) implements Event {

    private static final Pattern REF = Pattern.compile("refs/\\P{Cc}{1,250}");

    /** All zeros stand for a ref that has been deleted. */
    private static final Pattern COMMIT = Pattern.compile("(?!0+$)([0-9a-f]{40}|[0-9a-f]{64})");

    /** None unless both are what they should be. */
    static List<Event> of(String key, String ref, String commit) {
        return REF.matcher(ref).matches() && COMMIT.matcher(commit).matches()
                ? List.of(new Push(key, ref, commit))
                : List.of();
    }

    @Override
    public String message() {
        return "Push of " + commit.substring(0, 12) + " to " + ref;
    }

    @Override
    public Optional<Announcement> announcementFor(Follower follower) {
        boolean behind = follower.interests().stream()
                .filter(interest -> interest.getKind() == SourceKind.GIT
                        && Sources.fullRefs(interest.getPlace()).contains(ref))
                .anyMatch(interest -> !follower.atRest() || !commit.equals(interest.getRevision()));
        Source moved = Source.newBuilder()
                .setKind(SourceKind.GIT)
                .setGit(new Git(ref, List.of(), null))
                .build();
        return behind ? Optional.of(new Announcement(follower.artifact(), moved, null, null, null)) : Optional.empty();
    }
}
