package dev.slipway.node.driver.heat;

import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpService;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads a stack's events, oldest first and each once, with those of its nested stacks. */
final class Events {

    private static final int PAGE = 200;
    private static final int NOT_FOUND = 404;

    /** @param reason in Heat's words, which may quote a parameter */
    record Event(String resource, String status, String reason) {

        String summary() {
            return resource + ": " + status;
        }

        boolean isFailure() {
            return status.endsWith("_FAILED");
        }
    }

    private final HttpService heat;
    private @Nullable String marker;

    /** Heat starts over, without a word, at a marker that it has purged. Its times are whole seconds. */
    private String latestTime = "";

    private final Set<String> seenAtThatTime = new HashSet<>();

    /** @param marker the ID of the last event that is not wanted */
    Events(HttpService heat, @Nullable String marker) {
        this.heat = heat;
        this.marker = marker;
    }

    @Nullable
    String last() {
        return marker;
    }

    /** Those that have not been read before. */
    List<Event> read(String stackPath) throws Fault, InterruptedException {
        List<Event> news = new ArrayList<>();
        while (true) {
            String after = marker;
            HttpService.Reply reply = heat.get(stackPath + "/events?sort_dir=asc&nested_depth=5&limit=" + PAGE
                    + (after == null ? "" : "&marker=" + after));
            if (reply.status() == NOT_FOUND) {
                return news;
            }
            JsonNode page = reply.json().path("events");
            for (JsonNode event : page) {
                marker = word(event.path("id"));
                if (isNew(marker, event.path("event_time").asString(""))) {
                    news.add(new Event(
                            word(event.path("resource_name")),
                            word(event.path("resource_status")),
                            event.path("resource_status_reason").asString("")));
                }
            }
            if (page.size() < PAGE || Objects.equals(after, marker)) {
                return news;
            }
        }
    }

    /** Safe in a message and a URL. */
    static String word(JsonNode value) {
        String text = value.asString("").replaceAll("[^\\w.-]", "_");
        return text.substring(0, Math.min(text.length(), 255));
    }

    private boolean isNew(String id, String time) {
        if (time.compareTo(latestTime) > 0) {
            latestTime = time;
            seenAtThatTime.clear();
        }
        return time.equals(latestTime) && seenAtThatTime.add(id);
    }
}
