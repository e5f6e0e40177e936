package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.delta.Allowance;
import dev.slipway.delta.DeltaMaker;
import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who gets a delta, and what the gateway fetches for one. */
class DeltasTest extends LinkCase {
    private final String before =
            new Random().ints(20_000).mapToObj(Integer::toString).collect(Collectors.joining());
    private final String after = before.substring(0, 1000) + name + before.substring(1000);
    private final String base = Digests.of(before);
    private final String target = Digests.of(after);

    @TempDir
    Path folder;

    @Test
    void aLinkedNodeGetsADeltaOnlyToItsOwnArtifactAndFromItsOwnEnvironments() {
        upload(first, before);
        upload(first, after);
        String own = assign(node, web(blob(target)), Map.of());
        String others = assign(node + "-other", web(blob(target)), Map.of());
        cluster.write(new Views(name + "-other").version(1, web(blob(base))));
        join();
        Api asNode = first.as(welcome.bearer());

        assertThat(ask(asNode, own, "to=" + target, base).expect(404).text()).contains("none of the earlier files");
        ask(asNode, own, "to=" + base, target).expect(404);
        cluster.write(
                views.deployed(),
                views.version(
                        1,
                        Workload.newBuilder(web(blob(base)))
                                .setName("of-another-node")
                                .build()));
        ask(asNode, own, "to=" + target, base).expect(404);
        cluster.write(views.version(2, web(blob(base))));
        ask(asNode, others, "to=" + target, base).expect(404);
        ask(first, own, "to=" + target, base).expect(403);
        ask(asNode, own, "to=../keys", base).expect(400);

        Api.Reply offer = ask(asNode, own, "to=" + target, base).expect(200);
        assertThat(offer.json().path("bytes").asInt()).isLessThan(500);
        assertThat(second.as(welcome.bearer())
                        .get("/v1/deltas/sha256:" + offer.at("/sha256"))
                        .expect(200)
                        .header("Content-Length"))
                .isEqualTo(offer.at("/bytes"));
        first.get("/v1/deltas/sha256:" + offer.at("/sha256")).expect(403);
    }

    @Test
    void theGatewaysLoopbackIsClosedToPlansAndALoginThatIsNotTheClustersIsNotDoneWithout() throws IOException {
        HttpServer hub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        var requests = new AtomicInteger();
        hub.createContext("/", exchange -> {
            requests.incrementAndGet();
            exchange.close();
        });
        hub.start();
        try {
            Source url = Source.newBuilder()
                    .setKind(SourceKind.URL)
                    .setLocation("http://127.0.0.1:" + hub.getAddress().getPort() + "/app")
                    .setSha256(target)
                    .build();
            Api asNode = first.as(TestGateway.NODE_CREDENTIAL);

            assertThat(ask(asNode, assign(node, web(url), Map.of()), "to=" + target, base)
                            .expect(404)
                            .text())
                    .contains("loopback");
            Workload guarded = Workload.newBuilder(web(url))
                    .setName("guarded")
                    .setArtifact(new Artifact(url, "hub", 0, null, null))
                    .build();
            assertThat(ask(asNode, assign(node, guarded, Map.of()), "to=" + target, base)
                            .expect(404)
                            .text())
                    .contains("the secret hub is not one of the cluster's");
            assertThat(requests).hasValue(0);
        } finally {
            hub.stop(0);
        }
    }

    @Test
    void anImageIsFetchedOnlyFromWhereTheNodeWouldFetchIt() {
        Source image = Source.newBuilder()
                .setKind(SourceKind.IMAGE)
                .setLocation("127.0.0.1:1/shop:2")
                .setSha256(base)
                .build();

        assertThat(ask(
                                first.as(TestGateway.NODE_CREDENTIAL),
                                assign(node, web(image), Map.of()),
                                "repository=https://mirror.test/v2/shop&to=" + target,
                                base)
                        .expect(404)
                        .text())
                .contains("other settings under slipway.node.registries");
    }

    @Test
    void aLayerThatABuildsBaseImageNamesIsNeverTakenForABlob() {
        upload(first, before);
        upload(first, after);
        Source built = Source.newBuilder()
                .setKind(SourceKind.BUILD)
                .setLocation("sha256:" + base)
                .build();

        ask(
                        first.as(TestGateway.NODE_CREDENTIAL),
                        assign(node, web(built), Map.of()),
                        "repository=https://own.test/v2/base&to=" + target,
                        base)
                .expect(404);
    }

    @Test
    void aDeltaIsTakenAsAnUploadOnlyFromABaseThatTheCallerMayName() throws IOException {
        Api caller = as("deploy");
        upload(first, before);
        upload(first, after);
        byte[] delta = delta();

        send(caller, delta).expect(404);
        upload(caller, before);
        byte[] damaged = delta.clone();
        damaged[damaged.length - 3]++;
        assertThat(send(caller, damaged).expect(422).text()).contains("expected a delta and found");
        send(caller, Arrays.copyOf(delta, 20)).expect(422);
        caller.begin("HEAD", "/v1/blobs/sha256:" + target, "").join().expect(404);
        send(second, delta).expect(413);

        assertThat(send(caller, delta).expect(201).at("/size")).isEqualTo(Integer.toString(after.length()));
        caller.begin("HEAD", "/v1/blobs/sha256:" + target, "").join().expect(200);
    }

    @Test
    void aVersionsArtifactsGoToItsDeployersButNotABuildThatItOnlyClaims() {
        upload(first, before);
        upload(first, after);
        Source claimed = Source.newBuilder()
                .setKind(SourceKind.GIT)
                .setLocation("https://git.test/shop")
                .setGit(new Git("main", List.of(), null))
                .setSha256(target)
                .setPinState(PinState.UNCONFIRMED)
                .build();
        cluster.write(views.deployed(), views.version(1, web(blob(base))), views.version(2, web(claimed)));
        Api deployer = as("deploy");

        assertThat(settled(deployer, path + "/versions/1/artifacts").expect(200).each("files", "sha256"))
                .containsExactly(base);
        assertThat(deployer.get(path + "/versions/1/artifacts/sha256:" + base)
                        .expect(200)
                        .text())
                .isEqualTo(before);
        deployer.get(path + "/versions/1/artifacts/sha256:" + target).expect(404);
        assertThat(settled(deployer, path + "/versions/2/artifacts").expect(200).each("omitted", "workload"))
                .containsExactly("web");
        deployer.get(path + "/versions/2/artifacts/sha256:" + target).expect(404);
        as("read").get(path + "/versions/1/artifacts/sha256:" + base).expect(403);
    }

    private Api.Reply ask(Api caller, String assignment, String what, String from) {
        return settled(
                caller, "/v1/deltas?wait=true&generation=1&assignment=" + assignment + "&" + what + "&from=" + from);
    }

    private static Api.Reply settled(Api caller, String target) {
        return Stream.generate(() -> caller.get(target))
                .limit(100)
                .filter(reply -> reply.status() != 202)
                .findFirst()
                .orElseThrow();
    }

    private Api.Reply send(Api caller, byte[] delta) {
        return caller.begin(
                        "PUT",
                        "/v1/blobs/sha256:" + target + "/delta?base=" + base,
                        HttpRequest.BodyPublishers.ofByteArray(delta))
                .join();
    }

    private byte[] delta() throws IOException {
        DeltaMaker.make(
                Files.writeString(folder.resolve("base"), before),
                Files.writeString(folder.resolve("target"), after),
                true,
                folder.resolve("delta"),
                new Allowance(folder, bytes -> {}, Eventually.PATIENCE, 0));
        return Files.readAllBytes(folder.resolve("delta"));
    }

    private static void upload(Api caller, String content) {
        caller.put("/v1/blobs/sha256:" + Digests.of(content), content).expect(201);
    }

    private static Source blob(String digest) {
        return Source.newBuilder()
                .setKind(SourceKind.BLOB)
                .setLocation("sha256:" + digest)
                .setSha256(digest)
                .build();
    }

    private static Workload web(Source source) {
        return Workload.newBuilder(Views.web())
                .setArtifact(new Artifact(source, null, 0, null, null))
                .build();
    }
}
