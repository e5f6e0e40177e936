package dev.slipway.gateway;

import static dev.slipway.gateway.TestGateway.ADMIN_TOKEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.gateway.http.Digests;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Slow, large and unwanted bodies, sent to a gateway that has fewer threads than there are senders. */
class BodiesTest extends GatewayCase {

    private static final int THREADS = 3;
    private static final int SENDERS = 2 * THREADS;
    private static final int BODIES_PER_TOKEN = 40;
    private static final String CHUNKED = "Transfer-Encoding: chunked";
    private static final String ASKING = "Expect: 100-continue";

    @TempDir
    private static Path folder;

    private static TestGateway gateway;

    private final List<RawClient> clients = new ArrayList<>();
    private final String upload = "PUT /v1/blobs/sha256:" + Digests.of(name);
    private final String deploy = "POST " + path + "/deployments";

    @BeforeEach
    void startOnce() {
        if (gateway == null) {
            gateway = new TestGateway(
                            cluster,
                            folder,
                            "server.tomcat.threads.max=" + THREADS,
                            "server.tomcat.threads.min-spare=1",
                            "slipway.gateway.waits.kafka=20s",
                            "slipway.gateway.limits.blob-size=1000000GB",
                            "slipway.gateway.limits.bodies-per-token=" + BODIES_PER_TOKEN)
                    .awaitReady();
        }
    }

    @AfterEach
    void hangUp() throws IOException {
        for (RawClient client : clients) {
            client.close();
        }
        Eventually.until(() -> partialFiles().isEmpty());
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void slowBodiesOfEveryKindHoldNoThreadAndAreTakenWhenTheyEnd() throws IOException {
        Api.Reply hook = first.post("/v1/artifacts/" + name + "/hooks", "{\"kind\": \"registry\"}");
        String largePlan = "#".repeat(300_000) + "\n" + PLAN;

        List<Slow> slow = new ArrayList<>();
        for (int n = 0; n < SENDERS; n++) {
            slow.add(begin("PUT /v1/blobs/sha256:" + Digests.of(name + n), ADMIN_TOKEN, name + n, 201));
            slow.add(begin(deploy, ADMIN_TOKEN, PLAN, 202));
            slow.add(begin(deploy, ADMIN_TOKEN, largePlan, 202));
            slow.add(begin("GET /v1/nodes", ADMIN_TOKEN, "{}", 200));
            slow.add(begin("POST /hooks/" + hook.at("/id"), hook.at("/secret"), "{}", 202));
            RawClient chunks = connect().head(deploy, ADMIN_TOKEN, CHUNKED).send("1\r\n#\r\n");
            slow.add(new Slow(chunks, "%x\r\n\n%s\r\n0\r\n\r\n".formatted(PLAN.length() + 1, PLAN), 202));
        }

        expectToBeServed();
        for (Slow each : slow) {
            assertThat(each.client().send(each.rest()).answer()).startsWith(each.status() + " ");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POST /v1/environments/shop/deployments, wrong, Content-Length: 5000, 401",
        "POST /v1/environments/shop/deployments, wrong, Transfer-Encoding: chunked, 401",
        "POST /v1/environments/shop/deployments, admin-token!, Content-Length: 5000000, 413",
        "POST /v1/nowhere, admin-token!, Content-Length: 5000, 404",
        "POST /v1/a;b, admin-token!, Content-Length: 5000, 400",
        "POST /hooks/unknown, wrong, Content-Length: 5000, 401",
        "POST /WEB-INF/x, wrong, Content-Length: 5000, 404",
        "GET /actuator/health/liveness, admin-token!, Content-Length: 5000, 200",
        "OPTIONS *, wrong, Content-Length: 5000, 200"
    })
    void aBodyThatNobodyReadsHoldsNoThread(String line, String token, String length, int status) throws IOException {
        for (int n = 0; n < SENDERS; n++) {
            assertThat(connect().head(line, token, length).send("1").answer()).startsWith(status + " ");
        }

        expectToBeServed();
    }

    @Test
    void aClientThatReadsOnlyAfterSendingEverythingLearnsWhyItWasRefused() throws IOException {
        String large = "#".repeat(20 << 20);

        RawClient announced = connect().head(deploy, ADMIN_TOKEN, "Content-Length: " + large.length());
        RawClient chunked = connect().head(deploy, ADMIN_TOKEN, CHUNKED);

        assertThat(announced.send(large).answer()).startsWith("413 ").contains("1048576");
        assertThat(chunked.send(("400\r\n" + "#".repeat(0x400) + "\r\n").repeat(20_000))
                        .answer())
                .startsWith("413 ")
                .contains("1048576");
    }

    @Test
    void theRestOfARefusedBodyIsNeverTakenForARequest() throws IOException {
        String hidden = "GET /v1/nowhere HTTP/1.1\r\nHost: h\r\n\r\n";
        RawClient client = connect().head(deploy, "wrong", "Content-Length: " + hidden.length());
        assertThat(client.answer()).startsWith("401 ");

        client.head(hidden + "GET /v1/whoami", ADMIN_TOKEN, "Accept: */*");

        assertThat(client.answer()).startsWith("200 ");
    }

    @Test
    void aBodyThatBreaksOffIsRefusedAndLeavesNothingBehind() throws IOException {
        RawClient client = connect().head(upload, ADMIN_TOKEN, "Content-Length: 9", ASKING);
        assertThat(client.answer()).startsWith("100 ");

        assertThat(client.send("1").stopSending().answer()).startsWith("400 ").contains("ended before");
        assertThat(partialFiles()).isEmpty();
    }

    @Test
    void oneTokenHasOnlySoManyBodiesOnTheirWayAndOneThatBreaksOffFreesItsPlace() throws IOException {
        String token = createToken("deploy", name).at("/token");
        for (int n = 0; n < BODIES_PER_TOKEN; n++) {
            assertThat(connect().head(deploy, token, CHUNKED, ASKING).answer()).startsWith("100 ");
        }
        Api api = gateway.anonymous().as(token);

        assertThat(api.post(path + "/deployments", PLAN).expect(429).at("/limit"))
                .isEqualTo("bodies-per-token");
        gateway.admin().post(path + "/deployments", PLAN).expect(202);
        clients.get(0).close();
        Eventually.until(() -> api.post(path + "/deployments", PLAN).status() == 202);
    }

    @Test
    void anUploadThatWouldEatIntoTheReserveIsRefusedBeforeItsFirstByte() throws IOException {
        long usable = folder.toFile().getUsableSpace();
        long overHalf = usable / 5 * 3;
        String room = "/v1/blobs/room?size=" + overHalf;

        assertThat(announce(usable - (128 << 20)).answer()).startsWith("507 ").contains("256.0 MiB are kept");
        assertThat(partialFiles()).isEmpty();
        gateway.admin().get(room).expect(204);

        RawClient underWay = announce(overHalf);
        assertThat(underWay.answer()).startsWith("100 ");
        assertThat(announce(overHalf).answer()).startsWith("507 ").contains("uploads under way");
        gateway.admin().get(room).expect(507);

        underWay.close();
        Eventually.until(() -> gateway.admin().get(room).status() == 204);
    }

    private record Slow(RawClient client, String rest, int status) {}

    /** Sends all of the body but its last byte. */
    private Slow begin(String line, String token, String body, int status) throws IOException {
        RawClient client = connect().head(line, token, "Content-Length: " + body.length(), ASKING);
        assertThat(client.answer()).startsWith("100 ");
        int last = body.length() - 1;
        return new Slow(client.send(body.substring(0, last)), body.substring(last), status);
    }

    private RawClient announce(long bytes) throws IOException {
        return connect().head(upload, ADMIN_TOKEN, "Content-Length: " + bytes, ASKING);
    }

    private void expectToBeServed() throws IOException {
        assertThat(connect().head("GET /v1/nodes", ADMIN_TOKEN, "Accept: */*").answer())
                .startsWith("200 ");
    }

    private RawClient connect() throws IOException {
        var client = new RawClient(gateway);
        clients.add(client);
        return client;
    }

    private static List<String> partialFiles() {
        return List.of(folder.resolve("blobs").toFile().list((parent, file) -> file.startsWith("upload")));
    }
}
