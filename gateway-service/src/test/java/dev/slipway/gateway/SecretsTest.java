package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.Digests;
import dev.slipway.gateway.keys.SecretKeys;
import dev.slipway.schemas.link.Down;
import dev.slipway.schemas.link.FrameSchema;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.SecretUse;
import dev.slipway.schemas.view.SecretView;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.view.ViewKind;
import dev.slipway.schemas.wire.AvroBytes;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

class SecretsTest extends LinkCase {

    private static final String VALUE = "correct horse — battery";

    private final String secret = path + "/secrets/db";
    private int requests;

    @Test
    void aValueReachesKafkaSealedAndNoRouteReturnsIt() {
        Api.Reply put =
                set("\uFEFF" + VALUE + "\r\n", 2, new SecretUse("db", "web", 1L), new SecretUse("db", "pull", null));

        assertThat(put.expect(201).json().toString())
                .contains("\"version\":2", "\"users\":[\"web\",\"pull\"]", "\"outdated\":[\"web\"]");
        assertThat(awaitRequest(1).toString()).doesNotContain("horse", Digests.of(VALUE));
        assertThat(second.get(path + "/secrets").expect(200).text())
                .contains("\"name\":\"db\"")
                .doesNotContain("horse", "sealed");
        first.get(secret).expect(405);
        assertThat(second.put(secret, VALUE).expect(200).at("/version"))
                .as("the same value, as a clean file has it")
                .isEqualTo("2");
        assertThat(cluster.requests(name)).hasSize(1);
    }

    @Test
    void aLinkedNodeGetsTheSecretsOfItsGenerationSealedToItsKey() {
        set(VALUE, 1);
        assign(node, Views.web(), Map.of("db", 1L));

        String sealed =
                join().set().get(0).getAssignment().getGenerations().get(0).getSealedSecrets();

        assertThat(Keys.open(sealed, List.of(key))).isEqualTo(Map.of("db", VALUE));
        assertThatThrownBy(() -> Keys.open(sealed, List.of(Keys.generate())))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void secretsThatAreTooLargeForAFrameFailTheirWorkloadAndNotTheLink() {
        SecretKeys keys = shared.first.bean(SecretKeys.class);
        // JSON spells each of these with six characters.
        String large = "\1".repeat(Bodies.SMALL);
        Map<String, Long> versions = new HashMap<>();
        for (int i = 0; i < 33; i++) {
            String each = "large-" + i;
            cluster.write(viewOf(new SecretView(each, 1L, keys.seal(name, each, large), Instant.EPOCH, "admin")));
            versions.put(each, 1L);
        }
        assign(node, Views.web(), versions);

        Down frame = join().set().get(0);

        assertThat(AvroBytes.encode(frame).length).isLessThan(FrameSchema.MAX_BYTES);
        assertThat(Keys.open(frame.getAssignment().getGenerations().get(0).getSealedSecrets(), List.of(key)))
                .isEmpty();
    }

    @Test
    void theNodeCredentialGetsOnlyWhatANodeWithoutALinkIsAssigned() {
        set(VALUE, 1);
        String direct = assign("edge-1", Views.web(), Map.of("db", 1L));
        String linked = assign(node, Views.web(), Map.of("db", 1L));
        join();
        Api asNode = second.as(TestGateway.NODE_CREDENTIAL);

        assertThat(Keys.open(handOut(asNode, direct, 1).expect(200).at("/sealed"), List.of(key)))
                .isEqualTo(Map.of("db", VALUE));
        handOut(asNode, direct, 2).expect(404);
        handOut(asNode, linked, 1).expect(404);
        handOut(first, direct, 1).expect(403);
    }

    @Test
    void aValueOpensUnderItsOwnNameAloneAndAlsoAfterTheKeyHasBeenRotated() {
        SecretKeys keys = shared.first.bean(SecretKeys.class);
        SecretKeys others = shared.second.bean(SecretKeys.class);
        String before = keys.seal("shop", "db", VALUE);

        others.rotate();

        String after = keys.seal("shop", "db", VALUE);
        assertThat(after.split("\\.")[0]).as("the header, which names the key").isNotEqualTo(before.split("\\.")[0]);
        assertThat(Stream.of(before, after).map(text -> others.open("shop", "db", text)))
                .containsOnly(Optional.of(VALUE));
        assertThat(others.open("blog", "db", after)).isEmpty();
    }

    @Test
    void aGatewayThatLacksTheKeysOfTheSecretsMakesNoOthers(@TempDir Path folder) {
        set(VALUE, 1);

        try (var apart = new TestGateway(cluster, folder).awaitReady()) {
            assertThat(apart.admin().put(secret, "another").expect(409).text()).contains("none of their keys");
            apart.admin().post("/v1/secrets/rotate-key", "").expect(409);
        }

        assertThat(folder.resolve("blobs/keys")).doesNotExist();
    }

    @Test
    void whatIsNoSecretIsRefusedWithoutBeingRepeated() {
        assertThat(first.put(path + "/secrets/db=hunter2", "x").expect(422).text())
                .doesNotContain("hunter2");
        first.put(secret, "\n").expect(422);
        first.put(secret, "a\0b").expect(422);
        first.begin("PUT", secret, HttpRequest.BodyPublishers.ofByteArray(new byte[] {(byte) 0xff}))
                .join()
                .expect(422);
        first.put(secret, "x".repeat(Bodies.SMALL + 1)).expect(413);
        as("announce").put(secret, "x").expect(403);
        as("deploy").post("/v1/secrets/rotate-key", "").expect(403);
        assertThat(first.post(path + "/deployments", "workloads: {web: {command: [serve, '--password=${secret:db}']}}")
                        .expect(422)
                        .each("errors", "path"))
                .containsExactly("workloads.web.command[1]");
        assertThat(cluster.requests(name)).isEmpty();
    }

    /** Plays the orchestrator. */
    private Api.Reply set(String value, long version, SecretUse... uses) {
        CompletableFuture<Api.Reply> reply = first.begin("PUT", secret, value);
        Request request = awaitRequest(++requests);
        var stored =
                new SecretView("db", version, request.getSealedSecret(), request.getCreatedAt(), request.getActor());
        cluster.write(
                viewOf(stored),
                views.environment(view -> view.setSecretUses(List.of(uses))),
                views.verdict(request, verdict -> verdict.setCreated(true)));
        return reply.join();
    }

    private Views.Keyed viewOf(SecretView stored) {
        return new Views.Keyed(
                ViewKey.secret(name, stored.getName()),
                View.newBuilder().setKind(ViewKind.SECRET).setSecret(stored).build());
    }

    private Api.Reply handOut(Api caller, String assignment, long generation) {
        return caller.post(
                "/v1/secrets/handouts",
                JsonMapper.shared()
                        .writeValueAsString(Map.of(
                                "assignment",
                                assignment,
                                "generation",
                                generation,
                                "key",
                                key.toPublicJWK().toJSONString())));
    }
}
