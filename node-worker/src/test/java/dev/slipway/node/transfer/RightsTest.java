package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.origin.Credentials;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may reuse what a node has. The environment "shop" always comes first. */
class RightsTest extends TransferFixture {

    private static final String SECRET = "ci:hush";
    private static final String OTHER_SECRET = "qa:quiet";

    @ParameterizedTest
    @ValueSource(strings = {"auth", "login", "query", "mirror"})
    void whatCameWithCredentialsIsDeniedToAnEnvironmentWithout(String how) throws Exception {
        Hub hub = privateHub(KIB);
        String withLogin = hub.url().replace("//", "//" + SECRET + "@");
        Source source = pinned(hub);
        switch (how) {
            case "login" -> source.setLocation(withLogin);
            case "query" -> source.setLocation(hub.url() + "?signed");
            case "mirror" -> source.setMirrors(List.of(withLogin));
            default -> assertThat(source.getLocation()).isEqualTo(hub.url());
        }
        ask("shop", how.equals("auth") ? SECRET : null, source).gives(hub.content);

        ask("other", null, pinned(hub)).failsWith(ErrorCode.ARTIFACT_DENIED);
        ask("other", "ci:guess", pinned(hub)).failsWith(ErrorCode.ARTIFACT_DENIED);
        ask("other", null, unpinned(hub.url())).failsWith(ErrorCode.ARTIFACT_DENIED);
    }

    @Test
    void anotherServerMustSendTheBytesWhateverItSays() throws Exception {
        Hub hub = privateHub(KIB);
        ask("shop", SECRET, pinned(hub)).gives(hub.content);
        Hub other = hub(KIB);

        ask("other", null, pinned(other.url(), hub.content)).failsWith(ErrorCode.CHECKSUM_MISMATCH);
        other.handler = exchange -> exchange.reply(304);
        ask("other", null, pinned(hub, other)).failsWith(ErrorCode.ARTIFACT_DENIED);
    }

    @Test
    void anEnvironmentWithCredentialsOfItsOwnShowsThemInOneRequest() throws Exception {
        Hub hub = privateHub(3 * MIB);
        ask("shop", SECRET, pinned(hub)).gives(hub.content);
        hub.requests.clear();

        ask("other", OTHER_SECRET, pinned(hub)).gives(hub.content);
        ask("other", OTHER_SECRET, pinned(hub)).gives(hub.content);

        assertThat(hub.requests).hasSize(1);
        assertThat(hub.reads()).isLessThan(1.1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void environmentsThatAskAtOnceWithCredentialsOfTheirOwnReadTheHubOnce(boolean hasDigest) throws Exception {
        Hub hub = privateHub(2 * MIB);
        hub.pauseAt = MIB;
        Source source = hasDigest ? pinned(hub) : unpinned(hub.url());
        Fetching first = ask("shop", SECRET, source);
        until(() -> first.bytes() >= MIB);
        Fetching second = ask("other", OTHER_SECRET, source);
        Fetching stranger = ask("third", null, source);
        until(() -> !second.notes.isEmpty() && !stranger.notes.isEmpty());

        hub.pauseAt = Long.MAX_VALUE;

        first.gives(hub.content);
        second.gives(hub.content);
        stranger.failsWith(ErrorCode.ARTIFACT_DENIED);
        assertThat(hub.reads()).isLessThan(1.1);
    }

    @Test
    void publicContentIsSharedWithoutTheHubAlsoAfterARestart() throws Exception {
        Hub hub = hub(KIB);
        ask("shop", null, unpinned(hub.url())).gives(hub.content);
        hub.close();
        restartNode();

        ask("other", null, pinned(hub)).gives(hub.content);
        ask("third", SECRET, pinned(hub)).gives(hub.content);
    }

    @Test
    void usingPrivateContentWithoutItsSecretDoesNotMakeItPublic() throws Exception {
        Hub hub = privateHub(KIB);
        ask("shop", SECRET, pinned(hub)).gives(hub.content);

        ask(node(), "shop", null, pinned(hub), PinState.CONFIRMED, Peers.NONE).gives(hub.content);

        ask("other", null, pinned(hub)).failsWith(ErrorCode.ARTIFACT_DENIED);
    }

    @Test
    void aDownloadThatIsUnderWayOrWasCutIsNotShared() throws Exception {
        Hub hub = privateHub(4 * MIB);
        hub.pauseAt = 2 * MIB;
        Fetching first = ask("shop", SECRET, pinned(hub));
        until(() -> first.bytes() >= 2 * MIB);

        Fetching joining = ask("other", null, pinned(hub));
        joining.failsWith(ErrorCode.ARTIFACT_DENIED);
        first.cancel();
        Fetching resuming = ask("other", null, pinned(hub));
        resuming.failsWith(ErrorCode.ARTIFACT_DENIED);

        assertThat(List.of(joining.bytes(), resuming.bytes())).allMatch(bytes -> bytes <= 0);
        cutAndGoOn(hub);
        assertThat(ask("shop", SECRET, pinned(hub)).gives(hub.content).notes)
                .anyMatch(note -> note.contains("resuming"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPeerGivesNothingToAnEnvironmentWithoutAReceipt(boolean stillArriving) throws Exception {
        settings.put("peer-patience", "300ms");
        Hub hub = privateHub(2 * MIB);
        hub.pauseAt = stillArriving ? MIB : Long.MAX_VALUE;
        Fetching first = ask("shop", SECRET, pinned(hub));
        until(() -> first.bytes() >= (stillArriving ? MIB : 2 * MIB));
        Transfers second = startNode("second");
        List<String> firstNode = List.of(node().peerUrl());

        for (Peers peers : List.of(new Peers(firstNode, List.of()), new Peers(List.of(), firstNode))) {
            ask(second, "other", null, pinned(hub), PinState.UNCONFIRMED, peers).failsWith(ErrorCode.ARTIFACT_DENIED);
        }

        assertThat(second.traffic().bytes(Traffic.Source.PEER)).isZero();
    }

    @Test
    void aFleetReadsAPrivateHubOnceAndAnotherEnvironmentThenMovesNoBytes() throws Exception {
        Hub hub = privateHub(4 * MIB);
        hub.rate = exchange -> 2 * MIB;
        List<Transfers> fleet = List.of(startNode("a"), startNode("b"), startNode("c"));

        deployEverywhere(fleet, "shop", SECRET, hub);
        long relayed = fleet.get(2).traffic().bytes(Traffic.Source.PEER);
        deployEverywhere(fleet, "other", OTHER_SECRET, hub);

        assertThat(hub.reads()).isLessThan(1.1);
        assertThat(fleet.get(2).traffic().bytes(Traffic.Source.PEER)).isEqualTo(relayed);
    }

    @Test
    void aHolderOfPublicContentServesAnyEnvironment() throws Exception {
        Hub hub = hub(KIB);
        ask("shop", null, pinned(hub)).gives(hub.content);
        hub.close();
        var holders = new Peers(List.of(), List.of(node().peerUrl()));

        ask(startNode("second"), "other", null, pinned(hub), PinState.UNCONFIRMED, holders)
                .gives(hub.content);
    }

    @Test
    void aNewUrlIsHeldToTheOldDigestAndAnOldMirrorDoesNotAnswerForIt() throws Exception {
        Hub old = hub(KIB);
        ask("shop", null, pinned(old)).gives(old.content);
        Source edited = pinned(hub(KIB).url(), old.content, old);

        ask(node(), "shop", null, edited, PinState.STALE_DIGEST, Peers.NONE).failsWith(ErrorCode.CHECKSUM_MISMATCH);
        edited.setMirrors(List.of());
        ask("other", null, edited).failsWith(ErrorCode.CHECKSUM_MISMATCH);
    }

    @Test
    void whatAnEarlierReleaseCachedOpensToAConfirmedPinAlone() throws Exception {
        Hub hub = privateHub(KIB);
        Path artifacts = Files.createDirectories(folder.resolve("node/cache/sha256"));
        Files.write(artifacts.resolve(sha256(hub.content)), hub.content);

        ask(node(), "shop", null, pinned(hub), PinState.CONFIRMED, Peers.NONE).gives(hub.content);
        assertThat(hub.requests).isEmpty();

        ask("other", null, pinned(hub)).failsWith(ErrorCode.ARTIFACT_DENIED);
    }

    @Test
    void receiptsAreEvictedWithTheirArtifact() throws Exception {
        settings.put("cache-size", "1500B");
        Hub first = hub(KIB);
        Hub second = hub(KIB);
        ask("shop", null, pinned(first)).gives(first.content);
        ask("shop", null, pinned(second)).gives(second.content);

        assertThat(folder.resolve("node/cache/receipts").toFile().list()).containsExactly(sha256(second.content));
    }

    private void deployEverywhere(List<Transfers> fleet, String environment, String secret, Hub hub) throws Exception {
        List<String> earlier = new ArrayList<>();
        List<Fetching> all = new ArrayList<>();
        for (Transfers node : fleet) {
            all.add(ask(node, environment, secret, pinned(hub), PinState.UNCONFIRMED, new Peers(earlier, List.of())));
            earlier.add(node.peerUrl());
        }
        for (Fetching each : all) {
            each.gives(hub.content);
        }
    }

    private Hub privateHub(int size) throws IOException {
        Set<String> logins = Set.of(Credentials.basicHeader(SECRET), Credentials.basicHeader(OTHER_SECRET));
        Hub hub = hub(size);
        hub.handler = exchange -> !logins.contains(String.valueOf(exchange.header("Authorization")))
                && !exchange.target().endsWith("?signed")
                && exchange.reply(401);
        return hub;
    }

    private Fetching ask(String environment, String secret, Source source) throws IOException {
        return ask(node(), environment, secret, source, PinState.UNCONFIRMED, Peers.NONE);
    }

    private static Fetching ask(
            Transfers node, String environment, String secret, Source written, PinState state, Peers peers) {
        Source source = Source.newBuilder(written).setPinState(state).build();
        Access access = new Requester(environment, secret != null).accessTo(source);
        return fetch(node, new Fetch(source, secret, access, peers, PATIENT));
    }
}
