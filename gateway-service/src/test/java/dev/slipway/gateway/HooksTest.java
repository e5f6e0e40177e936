package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.view.Following;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/** The deliveries here are our own, written after each sender's documentation. */
class HooksTest extends GatewayCase {

    private static final String DEPLOYED = "a".repeat(40);
    private static final String PUSHED = "b".repeat(40);
    private static final String DELETED = "0".repeat(40);

    private final String hooks = "/v1/artifacts/" + name + "/hooks";

    @Test
    void gitHubsPushIsAnnouncedOnceAndOnlyWithItsSignature() throws Exception {
        follow(SourceKind.GIT, "main");
        Hook hook = create("github");
        String push = push("refs/heads/main", PUSHED);
        Api delivery = sender().with("X-GitHub-Event", "push").with("X-GitHub-Delivery", "1");

        delivery.post(hook.path(), push).expect(401);
        signed(delivery, "another", push).post(hook.path(), push).expect(401);
        signed(delivery, hook.secret(), push).post(hook.path(), push + " ").expect(401);
        assertThat(cluster.requests(name)).isEmpty();

        assertThat(signed(delivery, hook.secret(), push)
                        .post(hook.path(), push)
                        .expect(202)
                        .each("deployments", "environment"))
                .containsExactly(name);
        assertThat(awaitRequest(1).getAnnouncement().getSource().getGit().getRef())
                .isEqualTo("refs/heads/main");
        assertThat(awaitRequest(1).getActor()).isEqualTo("github hook of admin");
        assertIgnored(signed(delivery, hook.secret(), push).post(hook.path(), push));

        String form = "payload=" + URLEncoder.encode(push, UTF_8);
        signed(
                        delivery.with("X-GitHub-Delivery", "2")
                                .with("Content-Type", "application/x-www-form-urlencoded"),
                        hook.secret(),
                        form)
                .post(hook.path(), form)
                .expect(202);
        assertThat(awaitRequest(2).getMessage()).isEqualTo("Push of bbbbbbbbbbbb to refs/heads/main");
    }

    @Test
    void whatIsNotOursIsTakenAndDoesNothing() throws Exception {
        follow(SourceKind.GIT, "main");
        Hook hook = create("github");

        for (String body : List.of(
                "{\"zen\": \"a ping\"}",
                push("refs/heads/other", PUSHED),
                push("refs/heads/main", DELETED),
                push("refs/heads/main", DEPLOYED),
                push("refs/heads/main", PUSHED).replace("}", ", \"deleted\": true}"),
                "{\"ref\": {}, \"after\": [1]}",
                "[]")) {
            assertIgnored(signed(sender(), hook.secret(), body).post(hook.path(), body));
        }
        assertThat(cluster.requests(name)).isEmpty();
    }

    @Test
    void gitLabShowsItsSecretInAHeader() {
        follow(SourceKind.GIT, "refs/heads/main");
        Hook hook = create("gitlab");
        Api delivery = sender().with("X-Gitlab-Token", hook.secret()).with("X-Gitlab-Event", "Push Hook");
        String push = push("refs/heads/main", PUSHED);

        delivery.with("X-Gitlab-Token", "wrong").post(hook.path(), push).expect(401);
        assertIgnored(delivery.with("X-Gitlab-Event", "Pipeline Hook").post(hook.path(), push));
        assertThat(delivery.post(hook.path(), push).expect(202).each("deployments", "id"))
                .containsExactly(awaitRequest(1).getId());
        assertIgnored(delivery.post(hook.path(), push));
        assertThat(delivery.post(hook.path(), "<xml/>").expect(400).text()).contains("JSON");
    }

    @Test
    void gerritHasItsSecretInTheUrl() {
        follow(SourceKind.GIT, "main");
        Hook hook = create("gerrit");
        String event =
                "{\"type\": \"ref-updated\", \"refUpdate\": {\"refName\": \"%s\", \"newRev\": \"" + PUSHED + "\"}}";

        sender().post(hook.path().replace(hook.secret(), "wrong"), event.formatted("main"))
                .expect(401);
        sender().post(hook.path().split("\\?")[0], event.formatted("main")).expect(401);
        assertIgnored(sender().post(hook.path(), event.formatted("refs/changes/01/1/1")));
        assertIgnored(sender().post(hook.path(), event.formatted("main").replace("ref-updated", "change-merged")));
        assertThat(sender().post(hook.path(), event.formatted("main")).each("deployments", "environment"))
                .containsExactly(name);
        assertThat(first.get(hooks).text()).doesNotContain(hook.secret());
    }

    @Test
    void jenkinsAnnouncesTheFollowersFileOfEachNewerSuccess() {
        follow(SourceKind.URL, "shop.jar");
        Hook hook = create("jenkins");
        Api delivery = basic(hook.secret());

        basic("wrong").post(hook.path(), build(7, "FINALIZED", "SUCCESS")).expect(401);
        assertIgnored(delivery.post(hook.path(), build(7, "STARTED", "SUCCESS")));
        assertIgnored(delivery.post(hook.path(), build(7, "FINALIZED", "FAILURE")));
        assertIgnored(
                delivery.post(hook.path(), build(7, "FINALIZED", "SUCCESS").replace("http:", "file:")));
        delivery.post(hook.path(), build(7, "COMPLETED", "SUCCESS")).expect(202);
        assertIgnored(delivery.post(hook.path(), build(7, "FINALIZED", "SUCCESS")));
        assertIgnored(delivery.post(hook.path(), build(6, "FINALIZED", "SUCCESS")));

        Announcement announced = awaitRequest(1).getAnnouncement();
        assertThat(announced.getSource().getLocation()).isEqualTo("http://127.0.0.1/job/7/artifact/target/shop.jar");
        assertThat(announced.getSequence()).isEqualTo(7);
    }

    @Test
    void aPatternChoosesAmongABuildsFiles() {
        follow(SourceKind.BLOB, "artifact");
        Hook any = create("jenkins");
        Hook choosy = created(first.post(hooks, "{\"kind\": \"Jenkins\", \"file\": \"*.txt\"}"));

        assertIgnored(basic(any.secret()).post(any.path(), build(1, "FINALIZED", "SUCCESS")));
        basic(choosy.secret())
                .post(choosy.path(), build(1, "FINALIZED", "SUCCESS"))
                .expect(202);

        assertThat(awaitRequest(1).getAnnouncement().getSource().getFileName()).isEqualTo("notes.txt");
    }

    @Test
    void aRegistryAnnouncesTaggedPushesOfTheFollowersRepository() {
        follow(SourceKind.IMAGE, "127.0.0.1:5000/shop/web:v1");
        Hook hook = created(first.post(hooks, "{\"kind\": \"registry\", \"tag\": \"v*\"}"));
        Api delivery = sender().as(hook.secret());
        String others = String.join(
                ",",
                event("pull", "shop/web", "v2"),
                event("push", "shop/db", "v2"),
                event("push", "shop/web", ""),
                event("push", "shop/web", "pr-1"));
        String all = "{\"events\": [" + others + "," + event("push", "shop/web", "v2") + "]}";

        sender().as(TestGateway.ADMIN_TOKEN).post(hook.path(), all).expect(401);
        assertIgnored(delivery.post(hook.path(), "{\"events\": [" + others + "]}"));
        assertThat(delivery.post(hook.path(), all).expect(202).each("deployments", "environment"))
                .containsExactly(name);
        assertIgnored(delivery.post(hook.path(), all));

        Announcement announced = awaitRequest(1).getAnnouncement();
        assertThat(announced.getSource().getLocation()).isEqualTo("127.0.0.1:5000/shop/web:v2");
        assertThat(announced.getSource().getSha256()).isEqualTo("c".repeat(64));
        assertThat(announced.getHappenedAtMicros()).isEqualTo(1_000_123);
    }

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
    void aRetryMakesNoSecondHookAndAWrongWishIsRefused() {
        Hook hook = created(first.key(name).post(hooks, "{\"kind\": \"github\"}"));

        Api.Reply retried =
                second.key(name).post(hooks, "{\"kind\": \"github\"}").expect(200);
        assertThat(retried.at("/id")).isEqualTo(hook.id());
        assertThat(retried.at("/secret")).isEqualTo("null");
        second.key(name).post(hooks, "{\"kind\": \"gitlab\"}").expect(422);
        assertThat(first.post(hooks, "{\"kind\": \"svn\"}").expect(422).text())
                .contains("gerrit, github, gitlab, jenkins, registry");
        assertThat(first.post(hooks, "{\"kind\": \"github\", \"tag\": \"v*\"}")
                        .expect(422)
                        .text())
                .contains("'tag' does not apply");
    }

    private record Hook(String id, String path, String secret) {}

    private Hook create(String kind) {
        return created(first.post(hooks, "{\"kind\": \"" + kind + "\"}"));
    }

    private Hook created(Api.Reply reply) {
        assertThat(reply.expect(201).at("/url")).startsWith(first.url() + "/hooks/");
        return new Hook(reply.at("/id"), reply.at("/url").substring(first.url().length()), reply.at("/secret"));
    }

    /** Calls the gateway that did not make the hook. */
    private Api sender() {
        return shared.second.anonymous();
    }

    private Api basic(String password) {
        return sender().with(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString(("ci:" + password).getBytes(UTF_8)));
    }

    private void follow(SourceKind kind, String place) {
        cluster.write(views.environment(view -> {
            view.setFollows(List.of(new Following(name, null)));
            view.setInterests(List.of(new Interest(name, kind, place, DEPLOYED, place)));
        }));
    }

    private static void assertIgnored(Api.Reply reply) {
        assertThat(reply.expect(202).at("/deployments")).isEqualTo("[]");
        assertThat(reply.at("/ignored")).isNotEqualTo("null");
    }

    private static Api signed(Api api, String secret, String body) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
        return api.with("X-Hub-Signature-256", "sha256=" + HexFormat.of().formatHex(mac.doFinal(body.getBytes(UTF_8))));
    }

    private static String push(String ref, String after) {
        return "{\"ref\": \"%s\", \"after\": \"%s\", \"pusher\": \"é\"}".formatted(ref, after);
    }

    private static String build(int number, String phase, String status) {
        return """
                {"build": {"number": %d, "phase": "%s", "status": "%s", "artifacts": {
                  "notes.txt": {"archive": "http://127.0.0.1/job/%1$d/artifact/notes.txt"},
                  "shop.jar": {"archive": "http://127.0.0.1/job/%1$d/artifact/target/shop.jar"}}}}""".formatted(number, phase, status);
    }

    private static String event(String action, String repository, String tag) {
        return """
                {"id": "%s-%s-%s", "timestamp": "1970-01-01T01:00:01.000123456+01:00", "action": "%1$s",
                 "target": {"repository": "%2$s", "tag": "%3$s", "digest": "sha256:%4$s"}}""".formatted(action, repository, tag, "c".repeat(64));
    }
}
