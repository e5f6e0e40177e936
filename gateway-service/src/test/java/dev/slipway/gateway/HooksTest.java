package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.plan.SourceKind;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/** The git hosts' deliveries here are our own, written after each sender's documentation. */
class HooksTest extends HookCase {

    private static final String DELETED = "0".repeat(40);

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
    void aPushOfManyMegabytesIsTakenAlsoAsAForm() throws Exception {
        follow(SourceKind.GIT, "main");
        Hook hook = create("github");
        String commits = "{\"added\": [\"src/some/file.java\"], \"ref\": \"other\"},".repeat(150_000);
        String push = "{\"commits\": [" + commits + "{}], "
                + push("refs/heads/main", PUSHED).substring(1);

        for (String body : List.of(push, "payload=" + URLEncoder.encode(push, UTF_8))) {
            signed(sender(), hook.secret(), body).post(hook.path(), body).expect(202);
        }

        assertThat(awaitRequest(2).getMessage()).isEqualTo("Push of bbbbbbbbbbbb to refs/heads/main");
        String crowded = "[" + "1,".repeat(600_000) + "1]";
        assertThat(signed(sender(), hook.secret(), crowded)
                        .post(hook.path(), crowded)
                        .expect(413)
                        .text())
                .contains("JSON tokens");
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

    private static Api signed(Api api, String secret, String body) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
        return api.with("X-Hub-Signature-256", "sha256=" + HexFormat.of().formatHex(mac.doFinal(body.getBytes(UTF_8))));
    }

    private static String push(String ref, String after) {
        return "{\"ref\": \"%s\", \"after\": \"%s\", \"pusher\": \"é\"}".formatted(ref, after);
    }
}
