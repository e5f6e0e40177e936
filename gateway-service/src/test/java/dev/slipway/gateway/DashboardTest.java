package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.topic.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class DashboardTest extends GatewayCase {

    @Test
    void everyAddressGivesThePageUnderAStrictPolicy() {
        for (String address : new String[] {"/", "/deployments/abc", "/environments/shop/versions/3", "/nodes"}) {
            var page = shared.first.anonymous().get(address).expect(200);

            assertThat(page.text()).contains("/assets/main.js");
            assertThat(page.header("Content-Security-Policy"))
                    .contains("default-src 'none'", "require-trusted-types-for 'script'")
                    .doesNotContain("unsafe", "http", "*");
        }
    }

    @Test
    void onlyTheDashboardsFilesAreServed() {
        Api nobody = shared.first.anonymous();

        for (String file : new String[] {"main.js", "lib/preact.js", "lib/hooks.js", "lib/htm.js"}) {
            assertThat(nobody.get("/assets/" + file).expect(200).header("Content-Type"))
                    .startsWith("text/javascript");
        }
        nobody.get("/assets/missing.js").expect(404);
        nobody.get("/assets/api/shapes.d.ts").expect(404);
        nobody.get("/assets/").expect(404);
    }

    @Test
    void aCodeSignsInOnceOnAnyGatewayAndIsGoodForNothingElse() {
        Api reader = as("read");
        String code = codeFrom(reader);
        second.as(code).get("/v1/environments").expect(403);
        second.as(code).post("/v1/sign-in/codes", "").expect(403);

        Api browser =
                first.as(second.as(code).post("/v1/sign-in", "").expect(201).at("/token"));

        assertThat(browser.get("/v1/whoami").expect(200).text())
                .isEqualTo(reader.get("/v1/whoami").text());
        first.as(code).post("/v1/sign-in", "").expect(401);
        first.as(code).get("/v1/whoami").expect(401);
    }

    @Test
    void aSignInCannotOutliveItself() {
        Api browser = signIn(first);

        browser.post("/v1/sign-in/codes", "").expect(403);
        browser.post("/v1/sign-in", "").expect(401);
    }

    @Test
    void aSignInEndsWithSigningOutAndWithTheTokenBehindIt() {
        var created = createToken("deploy", name);
        Api owner = first.as(created.at("/token"));
        Api leaving = signIn(owner);
        Api staying = signIn(owner);

        leaving.delete("/v1/sign-in").expect(204);
        leaving.get("/v1/whoami").expect(401);
        owner.delete("/v1/sign-in").expect(404);
        staying.get("/v1/whoami").expect(200);

        second.delete("/v1/tokens/" + created.at("/id")).expect(204);
        staying.get("/v1/whoami").expect(401);
    }

    @Test
    void codesAndSignInsExpire() {
        Instant past = Instant.now().minus(Duration.ofSeconds(1));
        String unused = codeFrom(first);
        String token = first.as(codeFrom(first)).post("/v1/sign-in", "").at("/token");

        rewrite(unused, stored -> stored.setCodeExpiresAt(past));
        rewrite(token, stored -> stored.setExpiresAt(past));

        first.as(unused).post("/v1/sign-in", "").expect(401);
        first.as(token).get("/v1/whoami").expect(401);
    }

    private static String codeFrom(Api caller) {
        return caller.post("/v1/sign-in/codes", "").expect(201).at("/code");
    }

    private Api signIn(Api caller) {
        return first.as(
                first.as(codeFrom(caller)).post("/v1/sign-in", "").expect(201).at("/token"));
    }

    private void rewrite(String secret, UnaryOperator<Token.Builder> change) {
        String key = secret.split("_")[1];
        Token stored = cluster.read(Topics.TOKENS, key).lastEntry().getValue();
        cluster.write(Topics.TOKENS, key, change.apply(Token.newBuilder(stored)).build());
    }
}
