package dev.slipway.node.driver.heat;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.openstack.Cloud;
import dev.slipway.node.openstack.Clouds;
import dev.slipway.node.transfer.Figures;
import dev.slipway.node.transfer.Retries;
import dev.slipway.origin.AwakeClock;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpService;
import dev.slipway.origin.Url;
import dev.slipway.schemas.journal.StackEntry;
import dev.slipway.schemas.status.ErrorCode;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One stack, through Heat's API. Every wait lasts for as long as events come, and the stall timeout beyond. */
final class Stack implements AutoCloseable {

    /** Heat would otherwise give up after an hour, however well it was going. */
    private static final long TIMEOUT_MINUTES = Duration.ofDays(365).toMinutes();

    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(3);
    static final String NODE_TAG = "slipway-node-";
    private static final String CLUSTER_TAG = "slipway-cluster-";
    private static final int CONFLICT = 409;
    private static final Set<Integer> REFUSALS = Set.of(400, 404, 413);

    /**
     * @param status such as CREATE_IN_PROGRESS
     * @param slipways whether it has the tag of any node, which every release has set
     */
    record State(String id, String status, boolean slipways, boolean anotherNodes, boolean anotherClusters) {

        boolean isInProgress() {
            return status.endsWith("_IN_PROGRESS");
        }

        boolean isFailed() {
            return status.endsWith("_FAILED");
        }

        boolean isSound() {
            return status.equals("CREATE_COMPLETE") || status.equals("UPDATE_COMPLETE");
        }
    }

    private final String name;
    private final List<String> tags;
    private final String project;
    private final Retries retries;
    private final HttpService heat;
    private final Events events;

    Stack(Clouds clouds, StackEntry entry, Consumer<String> notes) throws StepFailure, InterruptedException {
        name = entry.getName();
        tags = entry.getCluster() == null
                ? List.of(NODE_TAG + entry.getNode())
                : List.of(NODE_TAG + entry.getNode(), CLUSTER_TAG + entry.getCluster());
        retries = new Retries(Duration.ofMillis(entry.getStallTimeoutMillis()), notes);
        try {
            Cloud cloud = clouds.open(retries);
            Url endpoint = retries.run("Heat", reached -> cloud.endpoint("orchestration"));
            project = endpoint.target().replaceFirst(".*/([^/]+)/*", "$1");
            heat = cloud.service(endpoint);
        } catch (StepFailure e) {
            throw ofAStack(e);
        }
        events = new Events(heat, entry.getLastEvent());
    }

    Optional<State> find() throws StepFailure, InterruptedException {
        return ask(reached -> lookUp());
    }

    /** Empty too if another node has taken it over, or if somebody else's stack has its name by now. */
    Optional<State> findOwn() throws StepFailure, InterruptedException {
        return find().filter(found -> found.slipways() && !found.anotherNodes());
    }

    /** Waits until Heat is doing nothing to it, and returns the ID of its last event. */
    @Nullable
    String awaitRest() throws StepFailure, InterruptedException {
        follow(false, event -> {}, state -> {});
        return events.last();
    }

    /** Returns Heat's words if it refuses. A try whose answer was lost is followed by an update that changes nothing. */
    Optional<String> createOrUpdate(String template, Map<String, String> parameters)
            throws StepFailure, InterruptedException {
        Map<String, Object> request = Map.of(
                "template",
                template,
                "parameters",
                parameters,
                "timeout_mins",
                TIMEOUT_MINUTES,
                "disable_rollback",
                true,
                "tags",
                String.join(",", tags));
        Map<String, Object> creation = new HashMap<>(request);
        creation.put("stack_name", name);
        return ask(reached -> {
            Optional<State> state = lookUp();
            HttpService.Reply reply = state.isPresent()
                    ? heat.send("PUT", pathOf(state.get()), request)
                    : heat.send("POST", "/stacks", creation);
            if (reply.status() == CONFLICT) {
                throw Fault.passing("Heat busy with the stack");
            } else if (REFUSALS.contains(reply.status())) {
                return Optional.of(explanation(reply.text()));
            }
            reply.content();
            return Optional.<String>empty();
        });
    }

    /** Waits for the end of the request that came after the entry's last event. Empty if the stack is gone. */
    Optional<State> awaitEnd(Consumer<Events.Event> listener) throws StepFailure, InterruptedException {
        return follow(true, listener, state -> {});
    }

    /** Returns once Heat is doing nothing to it. Heat refuses a cancel that comes too early or too late, which is harmless. */
    void cancel(boolean submitted) throws StepFailure, InterruptedException {
        Map<String, @Nullable Object> action = Collections.singletonMap("cancel_without_rollback", null);
        try {
            follow(submitted, event -> {}, state -> heat.send("POST", pathOf(state) + "/actions", action));
        } catch (StepFailure e) {
            // Heat may have lost the request.
            if (e.code() != ErrorCode.STALLED
                    || find().filter(State::isInProgress).isPresent()) {
                throw e;
            }
        }
    }

    /** Deletes it if it is this node's own, and returns what is left of it. */
    Optional<State> delete(Consumer<Events.Event> listener) throws StepFailure, InterruptedException {
        Optional<State> state = findOwn();
        if (state.isEmpty()) {
            return state;
        }
        String path = pathOf(state.get());
        ask(reached -> events.read(path));
        boolean underWay = state.get().status().equals("DELETE_IN_PROGRESS");
        if (!underWay) {
            ask(reached -> {
                HttpService.Reply reply = heat.send("DELETE", path, null);
                if (reply.status() == CONFLICT) {
                    throw Fault.passing("Heat busy with the stack");
                }
                return lookUp().isEmpty() ? "" : reply.content();
            });
        }
        return follow(!underWay, listener, inProgress -> {});
    }

    Map<String, String> outputs(State state) throws StepFailure, InterruptedException {
        Map<String, String> outputs = new TreeMap<>();
        for (JsonNode output :
                ask(reached -> heat.get(pathOf(state)).json()).path("stack").path("outputs")) {
            flatten(output.path("output_key").asString(""), output.path("output_value"), outputs);
        }
        return outputs;
    }

    @Override
    public void close() {
        heat.close();
    }

    /** @param expected whether a request has been sent; Heat shows the status from before it for a moment longer */
    private Optional<State> follow(boolean expected, Consumer<Events.Event> listener, Action whileInProgress)
            throws StepFailure, InterruptedException {
        boolean begun = !expected;
        long movedAt = AwakeClock.nanoTime();
        while (true) {
            Optional<State> found = find();
            if (found.isEmpty()) {
                return found;
            }
            State state = found.get();
            List<Events.Event> news = ask(reached -> events.read(pathOf(state)));
            news.forEach(listener);
            if (begun && !state.isInProgress()) {
                return found;
            } else if (state.isInProgress()) {
                ask(reached -> {
                    whileInProgress.on(state);
                    return state;
                });
            }
            begun |= state.isInProgress()
                    || news.stream().anyMatch(event -> event.resource().equals(name));
            movedAt = news.isEmpty() ? movedAt : AwakeClock.nanoTime();
            Duration silent = Duration.ofNanos(AwakeClock.nanoTime() - movedAt);
            if (silent.compareTo(retries.stallTimeout()) > 0) {
                throw new StepFailure(
                        ErrorCode.STALLED,
                        "expected an event from the stack %s within %s and found it silent in %s; raise stallTimeout if a resource takes longer"
                                .formatted(name, Figures.time(retries.stallTimeout()), state.status()));
            }
            Thread.sleep(Math.min(FIRST_PAUSE.plus(silent.dividedBy(10)).toMillis(), LONGEST_PAUSE.toMillis()));
        }
    }

    /** An administrator would otherwise be shown every project's stacks. */
    private Optional<State> lookUp() throws Fault, InterruptedException {
        return heat.get("/stacks?name=" + name + "&tenant=" + project)
                .json()
                .path("stacks")
                .valueStream()
                .filter(stack -> stack.path("stack_name").asString("").equals(name))
                .map(stack -> new State(
                        Events.word(stack.path("id")),
                        Events.word(stack.path("stack_status")),
                        tagsOf(NODE_TAG, stack).findAny().isPresent(),
                        hasAnother(NODE_TAG, stack),
                        hasAnother(CLUSTER_TAG, stack)))
                .filter(state -> !state.status().equals("DELETE_COMPLETE"))
                .findFirst();
    }

    private boolean hasAnother(String kindOfTag, JsonNode stack) {
        return tagsOf(kindOfTag, stack).anyMatch(tag -> !tags.contains(tag));
    }

    private static Stream<String> tagsOf(String kind, JsonNode stack) {
        return stack.path("tags").valueStream().map(tag -> tag.asString("")).filter(tag -> tag.startsWith(kind));
    }

    private String pathOf(State state) {
        return "/stacks/" + name + "/" + state.id();
    }

    private <T> T ask(Retries.Attempt<T> attempt) throws StepFailure, InterruptedException {
        try {
            return retries.run("Heat to answer", attempt);
        } catch (StepFailure e) {
            throw ofAStack(e);
        }
    }

    /** The codes of a download would blame the artifact. */
    private static StepFailure ofAStack(StepFailure e) {
        return e.code() == ErrorCode.STALLED ? e : new StepFailure(ErrorCode.START_FAILED, e.getMessage(), e);
    }

    /** As JSON, a secret would be escaped, and the mask would miss it. */
    private static void flatten(String path, JsonNode value, Map<String, String> leaves) {
        value.forEachEntry((key, part) -> flatten(path + "." + key, part, leaves));
        for (int index = 0; value.isArray() && index < value.size(); index++) {
            flatten(path + "[" + index + "]", value.get(index), leaves);
        }
        if (value.isValueNode()) {
            leaves.put(path, value.asString(""));
        }
    }

    private static String explanation(String answer) {
        try {
            return JsonMapper.shared()
                    .readTree(answer)
                    .path("error")
                    .path("message")
                    .asString(answer);
        } catch (JacksonException notJson) {
            return answer;
        }
    }

    private interface Action {
        void on(State state) throws Fault, InterruptedException;
    }
}
