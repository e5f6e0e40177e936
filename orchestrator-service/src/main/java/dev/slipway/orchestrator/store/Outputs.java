package dev.slipway.orchestrator.store;

import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.schemas.node.Echo;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.view.ViewKind;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/** Gives each of the core's messages its topic, partition and key. */
public record Outputs(Topic<?> assignments) {

    public List<Output> of(Decision decision) {
        return decision.messages().stream().flatMap(this::of).toList();
    }

    private Stream<Output> of(Message message) {
        SpecificRecord value = message.value() == null ? null : AvroMapping.toAvro(message.value());
        String owner = message.owner();
        return switch (message.kind()) {
            case ASSIGNMENT ->
                Stream.of(new Output(assignments, assignments.partitionOf(owner), owner + "/" + message.id(), value));
            case ECHO ->
                Stream.of(new Output(
                        Topics.FLEET_CHANGES,
                        Topics.REQUESTS.partitionOf(owner),
                        "",
                        FleetChange.newBuilder().setEcho((Echo) value).build()));
            case FLEET_CHANGE ->
                IntStream.range(0, Topics.FLEET_CHANGES.partitions())
                        .mapToObj(partition -> new Output(Topics.FLEET_CHANGES, partition, owner, value));
            case NODE_STATUS -> Stream.of(Output.of(Topics.NODE_STATUS, owner, value));
            case ENVIRONMENT_STATUS -> Stream.of(Output.of(Topics.ENVIRONMENT_STATUS, owner, value));
            case DEPLOYMENT_STATUS -> Stream.of(Output.of(Topics.DEPLOYMENT_STATUS, message.id(), value));
            case RUN_STATUS -> Stream.of(Output.of(Topics.RUN_STATUS, message.id(), value));
            case AUDIT -> Stream.of(Output.of(Topics.AUDIT, owner, value));
            case EVENT, VERSION, SESSION, SECRET, SCHEDULE, RUN, CHANGES, ENVIRONMENT, DEPLOYMENT, VERDICT -> {
                var key = new ViewKey(ViewKind.valueOf(message.kind().name()), owner, message.id());
                yield Stream.of(new Output(
                        Topics.VIEWS,
                        Topics.VIEWS.partitionOf(owner),
                        key.toString(),
                        value == null ? null : wrap(key.kind(), value)));
            }
        };
    }

    /** The envelope has a field for each kind, named after it. */
    private static View wrap(ViewKind kind, SpecificRecord value) {
        View view = value instanceof View whole ? whole : new View();
        if (!(value instanceof View)) {
            view.put(Wording.lower(kind), value);
        }
        view.setKind(kind);
        return view;
    }
}
