package dev.slipway.orchestrator.environment;

/** The newest builds that an environment has had of each artifact, by which a late announcement is told from news. */
record AnnouncementOrder(StoredEnvironment stored) {

    /** Empty if it is news. */
    Optional<String> whyLate(Announcement announcement) {
        Long sequence = announcement.getSequence();
        Long highest = stored.getSequences().get(announcement.getName());
        if (sequence != null && highest != null && sequence <= highest) {
            return Optional.of("Build " + sequence + " is not newer than build " + highest);
        }
        Long time = announcement.getHappenedAtMicros();
        Long latest = stored.getAnnouncedAtMicros().get(announcement.getName());
        return time != null && latest != null && time < latest
                ? Optional.of("A later build has been announced already")
                : Optional.empty();
    }

    /** For one that is news. */
    void note(Announcement announcement) {
        String name = announcement.getName();
        Long time = announcement.getHappenedAtMicros();
        if (time != null) {
            stored.getAnnouncedAtMicros().put(name, time);
        }
        Long sequence = announcement.getSequence();
        if (sequence != null) {
            stored.getSequences().put(name, sequence);
        }
    }

    void forgetAllBut(Set<String> artifacts) {
        stored.getSequences().keySet().retainAll(artifacts);
        stored.getAnnouncedAtMicros().keySet().retainAll(artifacts);
    }
}
