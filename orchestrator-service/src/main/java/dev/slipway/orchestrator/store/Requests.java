package dev.slipway.orchestrator.store;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.engine.Command;
import dev.slipway.orchestrator.engine.Input;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** On its topic a request is one record with a kind and many optional fields. Past this class it is a typed command. */
public final class Requests {

    private static final Map<RequestKind, Class<? extends Change>> CHANGES = Map.of(
            RequestKind.DEPLOY,
            Change.Deploy.class,
            RequestKind.DEPLOY_SESSION,
            Change.DeploySession.class,
            RequestKind.ANNOUNCE,
            Change.Announce.class,
            RequestKind.ROLLBACK,
            Change.Rollback.class,
            RequestKind.RESTART,
            Change.Restart.class,
            RequestKind.DELETE,
            Change.Delete.class,
            RequestKind.PROMOTE,
            Change.Promote.class,
            RequestKind.SCALE,
            Change.Scale.class,
            RequestKind.TRANSFER,
            Change.CopyData.class);

    /** A deployment keeps its request, without the plan. */
    static final Conversion ORDER =
            Conversion.of(order -> toRequest((Deployment.Order) order), request -> toOrder((Request) request));

    private static final Map<Class<?>, RecordMapping> MAPPINGS = new ConcurrentHashMap<>();

    private Requests() {}

    public static Input.Requested toInput(Request request, long offset) {
        Command command;
        try {
            command = commandIn(request);
        } catch (IllegalArgumentException e) {
            command = new Command.Unreadable(String.valueOf(e.getMessage()), request.getSealedSecret() != null);
        }
        return new Input.Requested(partOf(request, Input.Envelope.class), command, offset);
    }

    private static Command commandIn(Request request) {
        return switch (request.getKind()) {
            case DEPLOY, DEPLOY_SESSION, ANNOUNCE, ROLLBACK, RESTART, DELETE, PROMOTE, SCALE, TRANSFER -> {
                Change change = toOrder(request).change();
                Plan plan = request.getPlan() == null ? null : AvroMapping.fromAvro(Plan.class, request.getPlan());
                yield request.getDryRun() ? new Command.DryRun(change, plan) : new Command.Submit(change, plan);
            }
            case PREVIEW_ROLLBACK -> new Command.DryRun(partOf(request, Change.Rollback.class), null);
            case PREVIEW_DELETE -> new Command.DryRun(partOf(request, Change.Delete.class), null);
            case CANCEL -> partOf(request, Command.Cancel.class);
            case CREATE_ENVIRONMENT -> new Command.CreateEnvironment();
            case OPEN_SESSION -> new Command.OpenSession();
            case PUT_WORKLOAD -> partOf(request, Command.PutWorkload.class);
            case REMOVE_WORKLOAD -> partOf(request, Command.RemoveWorkload.class);
            case PUT_PLAN -> partOf(request, Command.PutPlan.class);
            case DISCARD_SESSION -> partOf(request, Command.DiscardSession.class);
            case ABANDON_VOLUME -> partOf(request, Command.AbandonVolume.class);
            case PUT_SECRET -> partOf(request, Command.PutSecret.class);
            case REMOVE_SECRET -> partOf(request, Command.RemoveSecret.class);
            case RESEAL_SECRET -> partOf(request, Command.ResealSecret.class);
            case RESUME -> new Command.Resume();
            case APPROVE -> partOf(request, Command.Approve.class);
            case LOCK -> partOf(request, Command.Lock.class);
            case UNLOCK -> new Command.Unlock();
            case RUN -> partOf(request, Command.StartRun.class);
            case CANCEL_RUN -> partOf(request, Command.CancelRun.class);
            case CALL -> partOf(request, Command.Call.class);
            case UNKNOWN -> throw new IllegalArgumentException("this release does not know that kind of request");
        };
    }

    private static Deployment.Order toOrder(Request request) {
        return new Deployment.Order(
                partOf(request, requireNonNull(CHANGES.get(request.getKind()))), request.getFingerprint());
    }

    private static Request toRequest(Deployment.Order order) {
        var request = (Request) mappingOf(order.change().getClass()).toAvro(order.change());
        request.setKind(CHANGES.entrySet().stream()
                .filter(kind -> kind.getValue().isInstance(order.change()))
                .findFirst()
                .orElseThrow()
                .getKey());
        request.setFingerprint(order.fingerprint());
        return request;
    }

    private static <T> T partOf(Request request, Class<T> type) {
        return type.cast(mappingOf(type).fromAvro(request));
    }

    private static RecordMapping mappingOf(Class<?> type) {
        return MAPPINGS.computeIfAbsent(type, absent -> new RecordMapping(type, AvroBytes.schemaOf(Request.class)));
    }
}
