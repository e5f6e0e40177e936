package dev.slipway.gateway.hook;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.request.Announcement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Something new that a sender has told of. */
interface Event {

    /** The same in every delivery of this event. */
    String key();

    /** For the history. */
    String message();

    /** Empty if it is of no concern to this follower. */
    Optional<Announcement> announcementFor(Follower follower);

    /**
     * One environment that follows the hook's artifact.
     *
     * @param interests of its workloads that do
     * @param atRest whether those are deployed, and nothing else is on its way
     */
    record Follower(String artifact, List<Interest> interests, boolean atRest) {

        /**
         * What the authors of its plans have named as its source. An announcement goes to all its workloads that follow,
         * and comes after the plans that are queued, so it must suit every one of these.
         */
        Stream<String> written() {
            return interests.stream().map(interest -> requireNonNull(interest.getWritten()));
        }
    }
}
