package dev.slipway.embedded;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.server.authorizer.AclCreateResult;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.authorizer.Authorizer;
import org.apache.kafka.server.authorizer.AuthorizerServerInfo;

/** Holds a broker to its {@link Accounts}. Unlike stored ACLs, these rights are in force from the first request on. */
public final class AccountsAuthorizer implements Authorizer {

    private static final String OWNER = "slipway.owner";
    private static final String PUBLIC_TOPICS = "slipway.public.topics";
    private static final String RESERVED_PREFIX = "slipway.reserved.prefix";

    private static final Set<AclOperation> READING = Set.of(AclOperation.READ, AclOperation.DESCRIBE);

    private String owner = "";
    private Set<String> publicTopics = Set.of();
    private String reservedPrefix = "";

    /** What a broker needs in order to make one. Kafka passes settings on as text. */
    static Map<String, String> settings(Accounts accounts) {
        return Map.of(
                "authorizer.class.name",
                AccountsAuthorizer.class.getName(),
                OWNER,
                accounts.owner().username(),
                PUBLIC_TOPICS,
                String.join(",", accounts.publicTopics()),
                RESERVED_PREFIX,
                accounts.reservedPrefix());
    }

    @Override
    public void configure(Map<String, ?> settings) {
        owner = (String) requireNonNull(settings.get(OWNER));
        publicTopics = Set.of(((String) requireNonNull(settings.get(PUBLIC_TOPICS))).split(","));
        reservedPrefix = (String) requireNonNull(settings.get(RESERVED_PREFIX));
    }

    @Override
    public Map<Endpoint, CompletableFuture<Void>> start(AuthorizerServerInfo server) {
        return server.endpoints().stream()
                .collect(Collectors.toMap(endpoint -> endpoint, any -> completedFuture(null)));
    }

    @Override
    public List<AuthorizationResult> authorize(AuthorizableRequestContext request, List<Action> actions) {
        boolean isOwner = request.principal().getName().equals(owner);
        return actions.stream()
                .map(action ->
                        isOwner || isForReaders(action) ? AuthorizationResult.ALLOWED : AuthorizationResult.DENIED)
                .toList();
    }

    @Override
    public List<CompletableFuture<AclCreateResult>> createAcls(
            AuthorizableRequestContext request, List<AclBinding> acls) {
        return acls.stream()
                .map(acl -> completedFuture(new AclCreateResult(fixed())))
                .toList();
    }

    @Override
    public List<CompletableFuture<AclDeleteResult>> deleteAcls(
            AuthorizableRequestContext request, List<AclBindingFilter> filters) {
        return filters.stream()
                .map(filter -> completedFuture(new AclDeleteResult(fixed())))
                .toList();
    }

    @Override
    public List<AclBinding> acls(AclBindingFilter filter) {
        return List.of();
    }

    @Override
    public void close() {}

    private boolean isForReaders(Action action) {
        String name = action.resourcePattern().name();
        return READING.contains(action.operation())
                && switch (action.resourcePattern().resourceType()) {
                    case TOPIC -> publicTopics.contains(name);
                    case GROUP -> !name.startsWith(reservedPrefix);
                    default -> false;
                };
    }

    private static ApiException fixed() {
        return new InvalidRequestException("This broker has an owner and a reader, and takes no ACLs.");
    }
}
