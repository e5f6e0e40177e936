package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.request.Announcement;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The deliveries here are our own, written after Distribution's documentation. */
class RegistryHooksTest extends HookCase {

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

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1:5000/shop/web:stable, stable",
        "127.0.0.1:5000/shop/web, latest",
        "127.0.0.1:5000/shop/web:stable@sha256:abc, stable",
        "127.0.0.1:5000/shop/web@sha256:abc, "
    })
    void withoutAPatternOnlyThePlansTagIsFollowedWhateverRunsNow(String written, String followed) {
        follow(views, new Interest(name, SourceKind.IMAGE, "127.0.0.1:5000/shop/web:pr-12", null, written));
        Hook hook = create("registry");

        assertThat(Stream.of("pr-12", "stable", "latest").filter(tag -> deploys(hook, tag)))
                .containsExactlyElementsOf(Stream.ofNullable(followed).toList());
    }

    @Test
    void aTagThatOnlySomeFollowingWorkloadsNameIsNotForcedOnTheOthers() {
        follow(views, image("shop/web:stable"), image("shop/web:canary"));

        assertThat(deploys(create("registry"), "canary")).isFalse();
    }

    private Interest image(String reference) {
        return new Interest(name, SourceKind.IMAGE, reference, null, reference);
    }

    private boolean deploys(Hook hook, String tag) {
        return !sender().as(hook.secret())
                .post(hook.path(), "{\"events\": [" + event("push", "shop/web", tag) + "]}")
                .each("deployments", "id")
                .isEmpty();
    }

    private static String event(String action, String repository, String tag) {
        return """
                {"id": "%s-%s-%s", "timestamp": "1970-01-01T01:00:01.000123456+01:00", "action": "%1$s",
                 "target": {"repository": "%2$s", "tag": "%3$s", "digest": "sha256:%4$s"}}""".formatted(action, repository, tag, "c".repeat(64));
    }
}
