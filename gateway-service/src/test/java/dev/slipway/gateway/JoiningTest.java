package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.schemas.link.Handshake;
import dev.slipway.schemas.link.InviteToken;
import dev.slipway.schemas.link.Keys;
import dev.slipway.trust.Pin;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JoiningTest extends LinkCase {

    @Test
    void anInviteWorksOnceAndItsNodeThenNeedsOnlyItsKeyAtAnyGateway() {
        String token = invite("{'id': '" + node + "', 'allowProcesses': true}");
        assertThat(second.get("/v1/invites?limit=1000").each("items", "id")).contains(node);

        Handshake.Welcome joined =
                call(first).hello(key, token, "another-name", null).answer().welcome();

        assertThat(joined.node()).isEqualTo(node);
        assertThat(joined.allowProcesses()).isTrue();
        assertThat(call(second).hello(key, null, null, null).answer().welcome().node())
                .isEqualTo(node);
        assertThat(call(second).hello(key, token, null, null).answer().welcome())
                .as("a join whose answer was lost")
                .isNotNull();
        assertThat(refusalOf(token, "other")).isEqualTo("The invite has been used. Ask for a new one.");
        assertThat(second.get("/v1/invites?limit=1000").text()).doesNotContain(node);
    }

    @Test
    void aNodeThatHasJoinedIsToldOfAnInviteForAnotherAndUsesNoneUp() {
        join();
        String anothers = invite("{'id': '" + node + "-2'}");

        assertThat(call(first)
                        .hello(key, anothers, null, null)
                        .answer()
                        .refusal()
                        .message())
                .contains("named " + node + "-2", "joined as " + node + ".", "--data");
        assertThat(call(first)
                        .hello(key, invite("{'uses': 2}"), null, null)
                        .answer()
                        .welcome()
                        .node())
                .as("a fleet's script that is run again with a later invite")
                .isEqualTo(node);
        assertThat(call(first)
                        .hello(Keys.generate(), anothers, null, null)
                        .answer()
                        .welcome()
                        .node())
                .isEqualTo(node + "-2");
    }

    @Test
    void everyGatewayProvesTheKeyThatTheInvitePins() {
        Pin pin = InviteToken.parse(invite("{'id': '" + node + "'}"))
                .orElseThrow()
                .pin();

        assertThat(Stream.of(first, second)
                        .map(gateway -> Keys.verify(call(gateway).greeting.signedGreeting())
                                .signer())
                        .map(Keys::pinOf))
                .containsExactly(pin, pin);
    }

    @Test
    void ofNodesThatRaceForAFleetsInviteOnTwoGatewaysOnlyAsManyJoinAsItHasUses() {
        String token = invite("{'uses': 3}");
        List<TestLink> racers = IntStream.range(0, 10)
                .mapToObj(i -> call(i % 2 == 0 ? first : second))
                .toList();

        IntStream.range(0, 10)
                .parallel()
                .forEach(i -> racers.get(i).hello(Keys.generate(), token, node + "-" + i, null));

        assertThat(racers.stream().map(TestLink::answer).filter(answer -> answer.welcome() != null))
                .hasSize(3);
    }

    @Test
    void aNodeThatNamesItselfCannotTakeTheNameOfAnother() {
        join();
        String fleet = invite("{'uses': 5}");

        assertThat(refusalOf(fleet, node)).isEqualTo("The name " + node + " is taken. Choose another with --id.");
        assertThat(refusalOf(fleet, "edge-1")).startsWith("The name edge-1 is taken");
        assertThat(refusalOf(fleet, "../edge-1")).contains("--id");
        assertThat(first.post("/v1/invites", "{\"id\": \"" + node + "\"}")
                        .expect(409)
                        .text())
                .contains("nodes revoke");
        assertThat(first.post("/v1/invites", "{\"id\": \"edge-1\"}").expect(409).text())
                .contains("without a link");
    }

    @Test
    void anInviteEndsWithItsLifetimeOrWhenItIsRevoked() {
        String brief = invite("{'id': '" + node + "', 'lifetime': '1s'}");
        Api.Reply revoked = first.post("/v1/invites", "{\"uses\": 2}").expect(201);
        assertThat(Duration.between(Instant.parse(revoked.at("/createdAt")), Instant.parse(revoked.at("/expiresAt"))))
                .hasDays(1);

        second.delete("/v1/invites/" + revoked.at("/inviteId")).expect(204);
        Eventually.until(() -> !first.get("/v1/invites?limit=1000").text().contains(node));

        assertThat(refusalOf(revoked.at("/token"), node)).startsWith("The invite has been revoked");
        assertThat(refusalOf(brief, node)).startsWith("The invite expired at");
        first.delete("/v1/invites/nobody").expect(404);
    }

    @Test
    void aRevokedKeyLosesItsLinkAndItsBlobsAndItsNameCanBeGivenAgain() {
        TestLink link = join();
        link.set();
        Api asNode = second.as(welcome.bearer());
        asNode.get("/v1/whoami").expect(200);

        second.delete("/v1/nodes/" + node + "/credential").expect(204);

        link.awaitEnd();
        asNode.get("/v1/whoami").expect(401);
        assertThat(call(first).hello(key, null, null, null).answer().refusal().reason())
                .isEqualTo(Handshake.Refusal.REVOKED);
        ECKey next = Keys.generate();
        assertThat(call(first)
                        .hello(next, invite("{'id': '" + node + "'}"), null, null)
                        .answer()
                        .welcome())
                .isNotNull();
        asNode.get("/v1/whoami").expect(401);
        first.delete("/v1/nodes/edge-1/credential").expect(409);
        first.delete("/v1/nodes/nobody/credential").expect(404);
    }

    @Test
    void anInviteIsNoTokenAndOnlyAnAdminOfEverythingMakesOne() {
        InviteToken token = InviteToken.parse(invite("{'id': '" + node + "'}")).orElseThrow();

        first.as(token.secret()).get("/v1/whoami").expect(401);
        as("admin").post("/v1/invites", "{\"uses\": 1}").expect(403);
        as("admin").get("/v1/invites").expect(403);
        as("admin").delete("/v1/nodes/" + node + "/credential").expect(403);
        assertThat(first.get("/v1/tokens?limit=1000").each("items", "subject")).doesNotContain("");
        String apiToken = createToken("admin", "*").at("/token") + "_" + token.pin();
        assertThat(refusalOf(apiToken, node)).startsWith("The gateway does not know this invite");
    }

    @Test
    void aBadInviteNamesEachOfItsFaults() {
        Api.Reply refused = first.post("/v1/invites", """
                {"id": "Edge 1", "uses": 2, "labels": {"a": 1}, "lifetime": "soon", "allowProcesses": "yes"}""");

        assertThat(refused.expect(422).each("errors", "path"))
                .containsExactlyInAnyOrder("id", "uses", "labels.a", "lifetime", "allowProcesses");
        assertThat(first.post("/v1/invites", "{}").expect(422).each("errors", "path"))
                .containsExactly("id");
    }

    @Test
    void aNewerProtocolAndAnAnswerToAnotherChallengeAreRefused() {
        join();
        TestLink newer = kept(new TestLink(first, Handshake.PROTOCOL + 1, ""));
        var replayed = new Handshake.Hello(call(first).greeted().challenge(), null, null, false, null, 60_000, null);

        assertThat(newer.greeting.refusal().message())
                .startsWith("The worker speaks protocol 2 and the gateway only 1.")
                .hasLineCount(1);
        newer.awaitEnd();
        assertThat(call(first).hello(key, replayed).answer().refusal().message())
                .contains("challenge");
        assertThat(first.get(Handshake.PATH).status()).isEqualTo(426);
    }

    private String refusalOf(String token, String wishedName) {
        return call(second)
                .hello(Keys.generate(), token, wishedName, null)
                .answer()
                .refusal()
                .message();
    }
}
