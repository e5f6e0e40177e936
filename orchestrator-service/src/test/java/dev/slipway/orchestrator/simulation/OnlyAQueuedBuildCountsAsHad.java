package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.view.Following;

/** The build number that an environment shows is that of an announcement which was not turned away by a full queue. */
final class OnlyAQueuedBuildCountsAsHad extends Invariant {

    @Override
    void afterDecision(World world) {
        if (world.observed.view == null) {
            return;
        }
        for (Following following : world.observed.view.getFollows()) {
            Long had = following.getSequence();
            require(
                    had == null
                            || world.requests.stream()
                                    .filter(request -> !world.observed.turnedAway.contains(request.getId()))
                                    .map(Request::getAnnouncement)
                                    .anyMatch(announced -> announced != null && had.equals(announced.getSequence())),
                    () -> "build " + had + " counts as had, and was never queued");
        }
    }
}
