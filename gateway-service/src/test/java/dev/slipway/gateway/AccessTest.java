package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.http.Digests;
import dev.slipway.gateway.view.TokenRecords;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.topic.Topics;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class AccessTest extends GatewayCase {

    @Test
    void everythingButHealthNeedsAToken() {
        Api nobody = shared.first.anonymous();

        assertThat(nobody.get("/v1/nodes").expect(401).header("WWW-Authenticate"))
                .isEqualTo("Bearer");
        nobody.get("/v1/no-such-route").expect(401);
        nobody.as("wrong").get("/v1/nodes").expect(401);
        nobody.as("not.a.jwt").get("/v1/nodes").expect(401);
        nobody.get("/actuator/health/readiness").expect(200);
        nobody.get("/actuator/env").expect(404);
    }

    @Test
    void aTokenIsValidAndThenRevokedOnEveryGatewayAndItsSecretIsStoredNowhere() {
        var created = createToken("Deploy", "shop-*");
        String secret = created.at("/token");

        assertThat(second.as(secret).get("/v1/whoami").expect(200).text())
                .isEqualTo("{\"subject\":\"ci\",\"role\":\"deploy\",\"environments\":[\"shop-*\"]}");
        second.as(secret.substring(0, secret.length() - 8) + "00000000")
                .get("/v1/whoami")
                .expect(401);
        assertThat(second.get("/v1/tokens").text())
                .contains(created.at("/id"))
                .doesNotContain(secret, Digests.of(secret));
        assertThat(cluster.read(Topics.TOKENS, created.at("/id")).toString())
                .contains(Digests.of(secret))
                .doesNotContain(secret);

        first.delete("/v1/tokens/" + created.at("/id")).expect(204);
        second.as(secret).get("/v1/whoami").expect(401);
        assertThat(second.get("/v1/tokens").text()).doesNotContain(created.at("/id"));
    }

    @Test
    void aRetriedCreationGivesTheSameTokenWithoutItsSecret() {
        String grant = "{\"subject\": \"ci\", \"role\": \"read\", \"environments\": [\"*\"]}";
        var created = first.key(name).post("/v1/tokens", grant).expect(201);
        var retried = second.key(name).post("/v1/tokens", grant).expect(200);

        assertThat(retried.at("/id")).isEqualTo(created.at("/id"));
        assertThat(retried.json().has("token")).isFalse();
        second.as(created.at("/token")).get("/v1/whoami").expect(200);
        second.key(name).post("/v1/tokens", grant.replace("read", "admin")).expect(422);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /v1/tokens                 | token  | {"subject": "ci", "role": "read", "environments": ["*"]}
            /v1/artifacts/raced/hooks  | secret | {"kind": "github"}
            """)
    void ofRequestsThatRaceWithOneKeyOnlyOneGetsASecret(String route, String field, String body) {
        for (int round = 0; round < 5; round++) {
            String key = name + round;
            List<CompletableFuture<Api.Reply>> racing = Stream.of(first, second, first, second, first, second)
                    .map(gateway -> gateway.key(key).begin("POST", route, body))
                    .toList();

            List<Api.Reply> replies =
                    racing.stream().map(CompletableFuture::join).toList();

            assertThat(replies).extracting(Api.Reply::status).containsExactlyInAnyOrder(201, 200, 200, 200, 200, 200);
            assertThat(replies)
                    .filteredOn(reply -> reply.json().hasNonNull(field))
                    .hasSize(1);
        }
    }

    @Test
    void aTwinThatReachesTheTopicLateNeitherReplacesATokenNorBringsItBack() {
        String grant = "{\"subject\": \"ci\", \"role\": \"read\", \"environments\": [\"*\"]}";
        var created = first.key(name).post("/v1/tokens", grant).expect(201);
        String other = TokenSecrets.create(created.at("/id"));
        Token twin = Token.newBuilder()
                .setId(created.at("/id"))
                .setHash(TokenSecrets.hash(other))
                .build();

        cluster.write(Topics.TOKENS, TokenRecords.keyOfAddition(twin, twin.getHash()), twin);
        second.as(created.at("/token")).get("/v1/whoami").expect(200);
        second.as(other).get("/v1/whoami").expect(401);

        first.delete("/v1/tokens/" + created.at("/id")).expect(204);
        cluster.write(Topics.TOKENS, TokenRecords.keyOfAddition(twin, twin.getHash()), twin);
        second.as(created.at("/token")).get("/v1/whoami").expect(401);
        second.as(other).get("/v1/whoami").expect(401);
    }

    @Test
    void aGatewayWithAnIssuerAndNoAudienceDoesNotStart(@TempDir Path folder) {
        String issuer = "spring.security.oauth2.resourceserver.jwt.issuer-uri=" + shared.issuer.url();

        assertThatThrownBy(() -> new TestGateway(cluster, folder, issuer).close())
                .rootCause()
                .hasMessageContaining("jwt.audiences must be set");
    }

    @Test
    void everyFaultOfAGrantIsListed() {
        var refused = first.post("/v1/tokens", "{\"subject\": \" \", \"role\": \"root\", \"environment\": [\"*\"]}")
                .expect(422);

        assertThat(refused.each("errors", "path")).containsExactly("environment", "subject", "role", "environments");
        first.post("/v1/tokens", "").expect(400);
    }

    @Test
    void aTokenSeesNothingOfOtherEnvironments() {
        var other = new Views("other-" + name);
        var sibling = new Views(name + "-eu");
        cluster.write(other.deployed(), other.deployment(id, DeploymentState.RUNNING, 1));
        cluster.write(sibling.deployed(), sibling.deployment("older-" + id, DeploymentState.SUCCEEDED, 1));
        String own = deploy();
        Api limited = second.as(createToken("admin", name + "*").at("/token"));

        assertThat(limited.get("/v1/environments").each("items", "name")).containsExactly(name, name + "-eu");
        var page = limited.get("/v1/deployments?limit=1");
        assertThat(page.each("items", "id")).containsExactly(own);
        assertThat(limited.get("/v1/deployments?cursor=" + page.at("/next")).each("items", "id"))
                .containsExactly("older-" + id);
        assertThat(limited.get("/v1/deployments?environment=other-" + name).each("items", "id"))
                .isEmpty();
        for (String route : List.of("", "/events", "/logs")) {
            assertThat(limited.get("/v1/deployments/" + id + route).expect(404).text())
                    .doesNotContain("other");
        }
        limited.with("Accept", "text/event-stream")
                .get("/v1/deployments/" + id + "/events")
                .expect(404);
        limited.post("/v1/deployments/" + id + "/cancel", "").expect(404);
        limited.get("/v1/tokens").expect(403);
        limited.put("/v1/nodes/edge-1/drain", "").expect(403);
    }

    @Test
    void everyRouteUnderAnEnvironmentChecksThePatterns() {
        Api limited = as("admin");
        JsonNode paths = first.get("/v1/openapi.json").json().required("paths");
        List<String> routes = paths.propertyNames().stream()
                .filter(route -> route.contains("{environment}"))
                .toList();

        assertThat(routes).hasSizeGreaterThan(10);
        for (String route : routes) {
            String url = route.replace("{environment}", "other").replaceAll("\\{\\w+}", "1");
            for (String method : paths.required(route).propertyNames()) {
                assertThat(limited.begin(method.toUpperCase(Locale.ROOT), url, "")
                                .join()
                                .status())
                        .as(method + " " + route)
                        .isEqualTo(403);
            }
        }
    }

    @Test
    void onlyThoseWhoMayDeployReadPlansAndOutputOrChangeAnything() {
        cluster.write(views.version(1, Views.web()), views.session(id, session -> {}), views.deployed());
        Api announcer = as("announce");

        for (String route : List.of("/versions", "/versions/1", "/sessions/" + id)) {
            assertThat(announcer.get(path + route).expect(200).text()).contains("\"plan\":null");
            assertThat(as("deploy").get(path + route).expect(200).text()).contains("hunter2");
        }
        announcer.get(path + "/logs").expect(403);
        announcer.post(path + "/deployments?dryRun=true", PLAN).expect(403);
        announcer.delete(path).expect(403);
        as("read").post("/v1/artifacts/app", "url: http://127.0.0.1/a.zip").expect(403);
        first.as(createToken("deploy", "*").at("/token")).get("/v1/tokens").expect(403);
    }

    @Test
    void revokingATokenEndsItsStreams() {
        cluster.write(views.deployment(id, DeploymentState.RUNNING, 1));
        var token = createToken("read", name);
        try (var stream = first.as(token.at("/token")).events(id)) {
            stream.await("RUNNING");
            second.delete("/v1/tokens/" + token.at("/id")).expect(204);

            assertThat(stream.toEnd()).contains("event: status");
        }
    }

    @Test
    void aJwtCarriesItsSubjectRoleAndEnvironments() throws Exception {
        Api ada =
                first.as(shared.issuer.token(claims -> claims.claim("slipway_role", List.of("staff", "read", "deploy"))
                        .claim("slipway_environments", name + " shop-*")));

        assertThat(ada.post(path + "/deployments", PLAN).expect(202).at("/actor"))
                .isEqualTo("owner-1");
        ada.get("/v1/environments/other").expect(403);
        first.as(shared.issuer.token(claims -> claims)).get("/v1/nodes").expect(403);
    }

    @Test
    void aJwtThatIsExpiredOrNotForThisGatewayIsRefused() throws Exception {
        TestIssuer issuer = shared.issuer;
        first.as(issuer.token(claims -> claims)).get("/v1/whoami").expect(200);

        for (String token : List.of(
                issuer.token(
                        claims -> claims.expirationTime(Date.from(Instant.now().minusSeconds(600)))),
                issuer.token(claims -> claims.expirationTime(null)),
                issuer.token(claims -> claims.audience("another-service")),
                issuer.token(claims -> claims.issuer(issuer.url() + "/another")),
                issuer.token(TestIssuer.newKey(), claims -> claims))) {
            first.as(token).get("/v1/whoami").expect(401);
        }
        second.as(issuer.token(claims -> claims)).get("/v1/whoami").expect(401);
    }
}
