package dev.slipway.schemas.plan;

import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.view.Following;
import dev.slipway.schemas.view.LastBuild;
import java.util.Optional;

/** Gateways and orchestrators must agree on which build numbers are compared. */
public final class BuildNumbers {

    private BuildNumbers() {}

    /** The highest that the follower has had from the job of this announcement, or without a job if it names none. */
    public static Optional<Long> highest(Following follower, Announcement announcement) {
        String job = announcement.getJob();
        return job == null
                ? Optional.ofNullable(follower.getSequence())
                : follower.getLastBuilds().stream()
                        .filter(last -> last.getJob().equals(job))
                        .map(LastBuild::getSequence)
                        .findFirst();
    }
}
