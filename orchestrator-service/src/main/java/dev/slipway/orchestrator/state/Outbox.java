package dev.slipway.orchestrator.state;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.view.ViewKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** What one decision says on the compacted topics. A later value for a key replaces an earlier one. */
public final class Outbox {

    /** A reader who has seen one of these has seen all before it, so a deployment's end comes after its effects. */
    private static final List<ViewKind> VIEW_ORDER = List.of(
            ViewKind.EVENT,
            ViewKind.VERSION,
            ViewKind.SESSION,
            ViewKind.SECRET,
            ViewKind.ENVIRONMENT,
            ViewKind.DEPLOYMENT,
            ViewKind.VERDICT);

    private final Topic<Assignment> assignments;
    private final Map<String, Output> others = new LinkedHashMap<>();
    private final Map<ViewKey, Output> views = new LinkedHashMap<>();

    public Outbox(Topic<Assignment> assignments) {
        this.assignments = assignments;
    }

    public void assign(AssignmentKey key, @Nullable Assignment assignment) {
        add(new Output(assignments, assignments.partitionOf(key.node()), key.toString(), assignment));
    }

    public <T extends SpecificRecord> void publish(Topic<T> topic, String key, @Nullable T status) {
        add(Output.of(topic, key, status));
    }

    public void show(ViewKey key, View.Builder view) {
        addView(key, view.setKind(key.kind()).build());
    }

    public void erase(ViewKey key) {
        addView(key, null);
    }

    public List<Output> outputs() {
        List<Output> outputs = new ArrayList<>(others.values());
        views.entrySet().stream()
                .sorted(Comparator.comparingInt(
                        view -> VIEW_ORDER.indexOf(view.getKey().kind())))
                .forEach(view -> outputs.add(view.getValue()));
        return outputs;
    }

    private void add(Output output) {
        others.put(output.topic().name() + " " + output.key(), output);
    }

    private void addView(ViewKey key, @Nullable View view) {
        views.put(key, new Output(Topics.VIEWS, Topics.VIEWS.partitionOf(key.environment()), key.toString(), view));
    }
}
