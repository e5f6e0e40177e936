package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.view.Following;
import java.util.List;

/** Makes hooks for an artifact that has the name of the test's environment. */
abstract class HookCase extends GatewayCase {

    static final String DEPLOYED = "a".repeat(40);
    static final String PUSHED = "b".repeat(40);

    final String hooks = "/v1/artifacts/" + name + "/hooks";

    record Hook(String id, String path, String secret) {}

    Hook create(String kind) {
        return created(first.post(hooks, "{\"kind\": \"" + kind + "\"}"));
    }

    Hook created(Api.Reply reply) {
        assertThat(reply.expect(201).at("/url")).startsWith(first.url() + "/hooks/");
        return new Hook(reply.at("/id"), reply.at("/url").substring(first.url().length()), reply.at("/secret"));
    }

    /** Calls the gateway that did not make the hook. */
    Api sender() {
        return shared.second.anonymous();
    }

    void follow(SourceKind kind, String place) {
        follow(views, new Interest(name, kind, place, DEPLOYED, place));
    }

    void follow(Views environment, Interest... interests) {
        cluster.write(environment.environment(view -> {
            view.setFollows(List.of(new Following(name, null, List.of(), null)));
            view.setInterests(List.of(interests));
        }));
    }

    static void assertIgnored(Api.Reply reply) {
        assertThat(reply.expect(202).at("/deployments")).isEqualTo("[]");
        assertThat(reply.at("/ignored")).isNotEqualTo("null");
    }
}
