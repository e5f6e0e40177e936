package dev.slipway.gateway;

import dev.slipway.schemas.request.Request;
import java.util.UUID;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test an environment name of its own on the {@link SharedGateways}. */
abstract class GatewayCase {

    static final String PLAN = "workloads:\n  web:\n    command: [serve]\n";

    final String name = "e" + UUID.randomUUID().toString().substring(0, 8);
    final String path = "/v1/environments/" + name;
    final Views views = new Views(name);

    /** For a deployment or a session that the test makes up. */
    final String id = "id-" + name;

    SharedGateways shared;
    TestCluster cluster;
    Api first;
    Api second;

    @RegisterExtension
    final BeforeEachCallback connect = context -> {
        shared = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).computeIfAbsent(SharedGateways.class);
        cluster = shared.cluster;
        first = shared.first.admin();
        second = shared.second.admin();
    };

    String deploy() {
        return first.post(path + "/deployments", PLAN).expect(202).at("/id");
    }

    /** The environment's request with this number, counted from 1. */
    Request awaitRequest(int number) {
        Eventually.until(() -> cluster.requests(name).size() >= number);
        return cluster.requests(name).get(number - 1);
    }

    Api.Reply createToken(String role, String environments) {
        String grant = "{\"subject\": \"ci\", \"role\": \"%s\", \"environments\": [\"%s\"]}";
        return first.post("/v1/tokens", grant.formatted(role, environments)).expect(201);
    }

    /** The first gateway, called with a new token for this environment alone. */
    Api as(String role) {
        return first.as(createToken(role, name).at("/token"));
    }
}
