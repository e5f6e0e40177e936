package dev.slipway.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** A deployment that has been accepted. */
public record Deployment(Api api, String id) {

    private static final Set<String> ENDS = Set.of("SUCCEEDED", "FAILED", "CANCELLED", "SUPERSEDED", "REJECTED");

    public String path() {
        return "/v1/deployments/" + id;
    }

    public JsonNode read() {
        return api.read(path());
    }

    public String state() {
        return read().path("state").asString();
    }

    public Reply cancel() {
        return api.post(path() + "/cancel");
    }

    /** Long-polls to the end, and gives every snapshot that it saw. */
    public List<JsonNode> watch() {
        List<JsonNode> seen = new ArrayList<>(List.of(read()));
        Patience.await("deployment " + id + " ends")
                .pollInterval(Duration.ofMillis(1))
                .untilAsserted(() -> {
                    JsonNode latest = seen.get(seen.size() - 1);
                    if (!ENDS.contains(latest.path("state").asString())) {
                        latest = api.read(path() + "?wait=5s&after="
                                + latest.path("revision").asLong());
                        seen.add(latest);
                    }
                    assertThat(latest.path("state").asString()).as("%s", latest).isIn(ENDS);
                });
        return seen;
    }

    /** Waits for the end, which must be this one, and gives the deployment as it then is. */
    public JsonNode endsAs(String state) {
        List<JsonNode> seen = watch();
        JsonNode ended = seen.get(seen.size() - 1);
        assertThat(ended.path("state").asString()).as("%s", ended).isEqualTo(state);
        return ended;
    }

    public Deployment succeeds() {
        endsAs("SUCCEEDED");
        return this;
    }

    /** Gives the error's message. */
    public String failsWith(String code) {
        JsonNode error = endsAs("FAILED").path("error");
        assertThat(error.path("code").asString()).as("%s", error).isEqualTo(code);
        return error.path("message").asString();
    }

    /** What the nodes did and what the instances printed, so far. */
    public String logs() {
        return api.get(path() + "/logs").expect(200).text();
    }

    public void awaitLog(String text) {
        Patience.await("the logs of " + id + " have " + text)
                .untilAsserted(() -> assertThat(logs()).contains(text));
    }

    /** One field of each of its events so far, such as {@code stage}. */
    public List<String> events(String field) {
        return api.read(path() + "/events?limit=1000")
                .path("items")
                .valueStream()
                .map(event -> event.path(field).asString(""))
                .toList();
    }
}
