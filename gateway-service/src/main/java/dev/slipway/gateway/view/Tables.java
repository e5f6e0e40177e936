package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Table;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.notice.Delivery;
import dev.slipway.schemas.notice.Receiver;
import dev.slipway.schemas.request.AuditEntry;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EndStates;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.VersionRef;
import dev.slipway.schemas.view.DeploymentView;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.EventView;
import dev.slipway.schemas.view.RunView;
import dev.slipway.schemas.view.ScheduleView;
import dev.slipway.schemas.view.SecretView;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.Verdict;
import dev.slipway.schemas.view.VersionView;
import org.jspecify.annotations.Nullable;

/** The layout of the copy of the views. Each comment gives a table's key. */
final class Tables {

    static final int LAYOUT = 6;

    /** The name. */
    static final Table<EnvironmentView> ENVIRONMENTS = Table.of("environment", EnvironmentView.class);

    /** The name of a pruned environment. The value is the offset of its last request. */
    static final Table<String> PRUNED = Table.ofText("pruned");

    /** The artifact's name, then the environment. */
    static final Table<String> FOLLOWERS = Table.ofText("follower");

    /** A stable port or a host name, then the environment. */
    static final Table<String> CLAIMS = Table.ofText("claim");

    /** The environment and the version that was promoted, then those that it made. */
    static final Table<VersionRef> PROMOTIONS = Table.of("promotion", VersionRef.class);

    /** The ID. One that the orchestrator has not reached is here too, at revision 0. */
    static final Table<DeploymentView> DEPLOYMENTS = Table.of("deployment", DeploymentView.class);

    /** A {@link #listing}, then a {@link #rank}. The value is the ID. */
    static final Table<String> LISTINGS = Table.ofText("listing");

    /** The environment, then the offset: requests for deployments that are still to come, with their plans cut down. */
    static final Table<Request> PENDING = Table.of("pending", Request.class).fleeting();

    /** The ID of a pending request. The value is its key among its environment's. */
    static final Table<String> PENDING_KEYS = Table.ofText("pending-key").fleeting();

    /** The ID of a recent request to cancel. */
    static final Table<String> CANCELS = Table.ofText("cancel");

    /** The deployment, then the sequence. */
    static final Table<EventView> EVENTS = Table.of("event", EventView.class);

    /** The environment, then the version, newest first. */
    static final Table<VersionView> VERSIONS = Table.of("version", VersionView.class);

    /** The environment, then the ID. */
    static final Table<SessionView> SESSIONS = Table.of("session", SessionView.class);

    /** The request's ID. */
    static final Table<Verdict> VERDICTS = Table.of("verdict", Verdict.class);

    /** The view key of a deployment, a version or a session. The value is the digests of its blobs, with spaces between. */
    static final Table<String> BLOB_USES = Table.ofText("blob-use");

    /** The ID. */
    static final Table<NodeStatus> NODES = Table.of("node", NodeStatus.class);

    /** The ID. */
    static final Table<Token> TOKENS = Table.of("token", Token.class);

    /** The key's pin. */
    static final Table<Token> NODE_KEYS = Table.of("node-key", Token.class);

    /** The node. The value is the pin of its latest key. */
    static final Table<String> NODE_PINS = Table.ofText("node-pin");

    /** The invite's ID. The value is how many nodes it has let in. */
    static final Table<String> INVITE_USES = Table.ofText("invite-use");

    /** The environment, then the name. */
    static final Table<SecretView> SECRETS = Table.of("secret", SecretView.class);

    /** The ID. */
    static final Table<RunView> RUNS = Table.of("run", RunView.class);

    /** The environment, then a rank that sorts the newest first. The value is the ID. */
    static final Table<String> RUN_LISTINGS = Table.ofText("run-listing");

    /** The environment, then the workload. */
    static final Table<ScheduleView> SCHEDULES = Table.of("schedule", ScheduleView.class);

    /** The offset, newest first. */
    static final Table<AuditEntry> AUDIT = Table.of("audit", AuditEntry.class);

    /** The ID. */
    static final Table<Receiver> RECEIVERS = Table.of("receiver", Receiver.class);

    /** The receiver, then the ID. */
    static final Table<Delivery> DELIVERIES = Table.of("delivery", Delivery.class);

    /** The same. The value is when it is tried next. */
    static final Table<String> PENDING_DELIVERIES =
            Table.ofText("pending-delivery").fleeting();

    /** An environment or a node. The value is since when. */
    static final Table<String> TROUBLES = Table.ofText("trouble");

    private Tables() {}

    /** The deployments that pass two filters, either of which may be absent. */
    static Table<String> listing(@Nullable String environment, @Nullable DeploymentState state) {
        Table<String> listings = state == null || EndStates.contains(state) ? LISTINGS : LISTINGS.fleeting();
        return listings.under(environment == null ? "*" : "=" + environment).under(state == null ? "*" : state.name());
    }

    /** Sorts the newest first, and is the same on every gateway. */
    static String rank(DeploymentStatus deployment) {
        return Table.descending(deployment.getCreatedAt().toEpochMilli()) + deployment.getId();
    }

    static Table<VersionRef> promotionsOf(String environment, long version) {
        return PROMOTIONS.under(environment).under(Table.ascending(version));
    }
}
