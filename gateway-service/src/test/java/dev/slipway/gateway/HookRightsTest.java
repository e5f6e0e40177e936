package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.access.HookKind;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.access.TokenRole;
import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.topic.Topics;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who sees and ends a hook, and what it ends with. */
class HookRightsTest extends HookCase {

    private static final String GITLAB = "{\"kind\": \"gitlab\"}";

    @Test
    void aHookReachesNoFurtherThanItsMakerAndEndsWithIt() {
        follow(SourceKind.GIT, "main");
        Api.Reply token = createToken("announce", name + "-other");
        Api maker = first.as(token.at("/token"));
        Hook limited = created(maker.post(hooks, "{\"kind\": \"gerrit\"}"));
        Hook everywhere = create("gitlab");
        String event =
                "{\"type\": \"ref-updated\", \"refUpdate\": {\"refName\": \"main\", \"newRev\": \"" + PUSHED + "\"}}";

        assertIgnored(sender().post(limited.path(), event));
        assertThat(maker.get(hooks).each("items", "id")).containsExactly(limited.id());
        maker.delete(hooks + "/" + everywhere.id()).expect(404);
        as("read").post(hooks, "{\"kind\": \"gerrit\"}").expect(403);
        first.as(everywhere.secret()).get("/v1/whoami").expect(401);
        assertThat(first.get("/v1/tokens?limit=1000").each("items", "id")).doesNotContain(limited.id());

        first.delete("/v1/tokens/" + token.at("/id")).expect(204);
        sender().post(limited.path(), event).expect(401);
        first.delete(hooks + "/" + everywhere.id()).expect(204);
        sender().with("X-Gitlab-Token", everywhere.secret())
                .post(everywhere.path(), "{}")
                .expect(401);
        assertThat(second.get(hooks).at("/items")).isEqualTo("[]");
    }

    @Test
    void deployersSeeEveryHookThatReachesThemAndCutOffOnlyTheirOwnEnvironments() {
        var main = new Interest(name, SourceKind.GIT, "main", DEPLOYED, "");
        Stream.of(name, name + "-eu", name + "-us").forEach(environment -> follow(new Views(environment), main));
        Hook hook = create("gitlab");
        Api deployer = as("deploy");
        Api european = second.as(createToken("deploy", name + "-eu").at("/token"));
        Api stranger = first.as(createToken("deploy", name + "-none").at("/token"));

        assertThat(deployer.get(path + "/hooks").each("items", "id")).containsExactly(hook.id());
        assertThat(deployer.get(hooks).at("/items/0/environments")).isEqualTo("[\"" + name + "\"]");
        as("announce").delete(hooks + "/" + hook.id()).expect(404);
        stranger.delete(hooks + "/" + hook.id()).expect(404);
        assertThat(stranger.get(hooks).at("/items")).isEqualTo("[]");

        var atOnce = List.of(
                deployer.begin("DELETE", hooks + "/" + hook.id(), ""),
                european.begin("DELETE", path + "-eu/hooks/" + hook.id(), ""));
        atOnce.forEach(reply -> reply.join().expect(204));

        assertThat(push(hook).expect(202).each("deployments", "environment")).containsExactly(name + "-us");
        deployer.delete(hooks + "/" + hook.id()).expect(204);
        assertThat(deployer.get(path + "/hooks").at("/items")).isEqualTo("[]");
        assertThat(first.get(hooks).at("/items/0/revokedFor")).isEqualTo("[\"%s\",\"%<s-eu\"]".formatted(name));
    }

    @Test
    void aHookEndsWithTheJwtThatMadeIt() throws Exception {
        Instant end = Instant.now().plusSeconds(15).truncatedTo(ChronoUnit.SECONDS);
        Api ada = first.as(shared.issuer.token(claims -> claims.expirationTime(Date.from(end))
                .claim("slipway_role", "announce")
                .claim("slipway_environments", name)));

        Api.Reply reply = ada.post(hooks, GITLAB);

        assertThat(reply.expect(201).at("/expiresAt")).isEqualTo(end.toString());
        Eventually.until(() -> push(created(reply)).status() == 401);
        assertThat(Instant.now()).isAfterOrEqualTo(end);
    }

    @Test
    void aHookEndsWithTheSignInThatMadeIt() {
        Api browser = signIn(as("deploy"));
        Hook hook = created(browser.post(hooks, GITLAB));
        push(hook).expect(202);

        browser.delete("/v1/sign-in").expect(204);

        push(hook).expect(401);
    }

    @Test
    void whatTheAdminTokenMadeEndsWhenItIsChangedAlsoAHookOfTheFirstRelease(@TempDir Path folder) {
        Hook recent = create("gitlab");
        Hook oldAdmins = storedByTheFirstRelease("admin", null);
        Hook oldJwts = storedByTheFirstRelease("ada", null);
        Hook oldTokens =
                storedByTheFirstRelease("ci", createToken("announce", "*").at("/id"));
        Api browser = signIn(first);

        try (var unused = new TestGateway(cluster, folder.resolve("upgraded")).awaitReady()) {
            String bound = oldAdmins.id() + "/" + Digests.of(oldAdmins.id() + " " + TestGateway.ADMIN_TOKEN);
            Eventually.until(() -> !cluster.read(Topics.TOKENS, bound).isEmpty());
        }
        assertThat(Stream.of(recent, oldAdmins, oldJwts, oldTokens)
                        .map(hook -> push(hook).status()))
                .containsExactly(202, 202, 401, 202);

        try (var changed = new TestGateway(
                        cluster,
                        folder.resolve("upgraded"),
                        "slipway.gateway.admin-token=another",
                        "slipway.gateway.waits.kafka=20s")
                .awaitReady()) {
            assertThat(Stream.of(recent, oldAdmins, oldTokens)
                            .map(hook -> push(changed.anonymous(), hook).status()))
                    .containsExactly(401, 401, 202);
            new Api(changed.anonymous().url(), browser.headers())
                    .get("/v1/whoami")
                    .expect(401);
        }
    }

    private Hook storedByTheFirstRelease(String maker, String parent) {
        String hookId = Digests.of(name + maker).substring(0, 20);
        String secret = TokenSecrets.create(hookId);
        Token token = Token.newBuilder()
                .setId(hookId)
                .setSubject("gitlab hook of " + maker)
                .setRole(TokenRole.ANNOUNCE)
                .setEnvironments(List.of("*"))
                .setHash(TokenSecrets.hash(secret))
                .setCreatedBy(maker)
                .setParentId(parent)
                .setHook(dev.slipway.schemas.access.Hook.newBuilder()
                        .setArtifact(name)
                        .setKind(HookKind.GITLAB)
                        .build())
                .build();
        cluster.write(Topics.TOKENS, hookId, token);
        return new Hook(hookId, "/hooks/" + hookId, secret);
    }

    private static Api signIn(Api owner) {
        String code = owner.post("/v1/sign-in/codes", "").expect(201).at("/code");
        return owner.as(owner.as(code).post("/v1/sign-in", "").expect(201).at("/token"));
    }

    private Api.Reply push(Hook hook) {
        return push(sender(), hook);
    }

    private static Api.Reply push(Api gateway, Hook hook) {
        return gateway.with("X-Gitlab-Token", hook.secret())
                .with("X-Gitlab-Event", "Push Hook")
                .post(hook.path(), "{\"ref\": \"refs/heads/main\", \"after\": \"" + PUSHED + "\"}");
    }
}
