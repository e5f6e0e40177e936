package dev.slipway.proxy;

import static dev.slipway.proxy.RunningProxy.STABLE;
import static dev.slipway.proxy.RunningProxy.route;
import static dev.slipway.proxy.RunningProxy.target;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.proxy.api.Orders;
import dev.slipway.proxy.api.Orders.Protocol;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which instance gets a request, and what is said of that. */
class BalancingTest extends ProxyCase {
    /** Nothing listens there. */
    private static final int CLOSED = 1;

    @Test
    void eachVersionGetsItsShareAndIsCounted() throws IOException {
        int canary = app(request -> request.response().setStatusCode(500).end()).actualPort();
        proxy.serve(route(
                Protocol.HTTP,
                target(1, saying("old"), 9),
                target(2, saying("standing by"), 0),
                new Orders.Target(3, "127.0.0.1", canary, 1, true, null)));

        assertThat(IntStream.range(0, 50).mapToObj(i -> get("/").body()).filter("old"::equals))
                .hasSize(45);

        await().until(() -> proxy.route().trial().baseline().requests() == 45
                && proxy.route().trial().canary().errors() == 5);
        assertThat(proxy.route().trial().baseline().errors()).isZero();
        assertThat(proxy.route().trial().baseline().latencies().stream()
                        .mapToLong(count -> count)
                        .sum())
                .isEqualTo(45);
    }

    @Test
    void aPostWhoseConnectionFailsGoesToAnotherInstanceWithItsBody() throws IOException {
        HttpServer leaving = app(request -> request.response().end("gone by then"));
        int echo = app(request -> request.body().onSuccess(request.response()::end))
                .actualPort();
        proxy.serve(route(Protocol.HTTP, target(1, leaving.actualPort(), 1), target(2, echo, 0)));
        leaving.close().await();

        assertThat(send(HttpRequest.newBuilder(proxy.uri("/")).POST(HttpRequest.BodyPublishers.ofString("order")))
                        .join()
                        .body())
                .isEqualTo("order");
        await().until(() -> proxy.route().unreachable().equals(List.of(1L)));
    }

    @Test
    void onlyARequestThatChangesNothingIsSentTwice() throws IOException {
        int dying = app(request -> request.connection().close()).actualPort();
        proxy.serve(route(Protocol.HTTP, target(1, dying, 1), target(2, saying("second try"), 0)));

        assertThat(get("/").body()).isEqualTo("second try");
        assertThat(send(HttpRequest.newBuilder(proxy.uri("/")).POST(HttpRequest.BodyPublishers.ofString("pay")))
                        .join()
                        .statusCode())
                .isEqualTo(502);
    }

    @Test
    void aRequestWaitsForTheSuccessor() throws IOException {
        proxy.serve(route(Protocol.HTTP));
        var answer = send(HttpRequest.newBuilder(proxy.uri("/")).POST(HttpRequest.BodyPublishers.ofString("order")));
        proxy.serve(route(Protocol.HTTP, target(1, CLOSED, 1)));
        assertThat(answer).isNotDone();

        proxy.serve(route(Protocol.HTTP, target(2, saying("at last"), 1)));

        assertThat(answer.join().body()).isEqualTo("at last");
    }

    @Test
    void anInstanceThatComesBackIsFoundWithoutNewOrders() throws IOException {
        proxy.serve(route(Protocol.HTTP, new Orders.Target(1, proxy.host, 7002, 1, false, null)));
        await().until(() -> proxy.route().unreachable().equals(List.of(1L)));
        var answer = send(HttpRequest.newBuilder(proxy.uri("/")));

        vertx.createHttpServer()
                .requestHandler(request -> request.response().end("back"))
                .listen(7002, proxy.host)
                .await();

        assertThat(answer.join().body()).isEqualTo("back");
    }

    @Test
    void theWaitIsBounded() throws IOException {
        Orders.Route empty = route(Protocol.HTTP);
        proxy.serve(new Orders.Route(
                empty.name(), Protocol.HTTP, empty.ports(), false, List.of(), null, List.of(), 50, null, List.of()));

        assertThat(get("/").statusCode()).isEqualTo(503);
    }

    @Test
    void aWithdrawnInstanceIsDrainingUntilItHasAnswered() throws IOException {
        var held = new CompletableFuture<HttpServerResponse>();
        proxy.serve(route(
                Protocol.HTTP,
                target(1, app(request -> held.complete(request.response())).actualPort(), 1)));
        var slow = send(HttpRequest.newBuilder(proxy.uri("/")));
        held.join();

        proxy.serve(route(Protocol.HTTP, target(2, saying("new"), 1)));

        assertThat(get("/").body()).isEqualTo("new");
        assertThat(proxy.state().draining()).isEqualTo(Map.of("shop", List.of(1L)));
        held.join().end("old");
        assertThat(slow.join().body()).isEqualTo("old");
        await().until(() -> proxy.state().draining().isEmpty());
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP", "TCP"})
    void aPortThatIsTakenIsNamedAndOpenedOnceItIsFree(Protocol protocol) throws IOException {
        try (var stranger = new ServerSocket(STABLE, 1, InetAddress.getByName(proxy.host))) {
            proxy.serve(route(protocol, target(1, saying("here"), 1)));
            assertThat(proxy.route().closed())
                    .isEqualTo(Map.of(stranger.getLocalPort(), "it taken by another program"));
        }
        await().until(() -> proxy.route().closed().isEmpty());
        assertThat(get("/").body()).isEqualTo("here");

        proxy.serve();

        await().untilAsserted(() ->
                assertThatThrownBy(() -> new Socket(proxy.host, STABLE).close()).isInstanceOf(ConnectException.class));
    }

    @Test
    void namesDoNotTakeTheirPortFromAnotherEnvironmentThatHasItAsAStableOne() throws IOException {
        Orders.Route plain = route(Protocol.HTTP, target(1, saying("shop"), 1));
        var shop = new Orders.Route(
                plain.name(),
                Protocol.HTTP,
                List.of(RunningProxy.HTTP),
                false,
                List.of(),
                null,
                List.of(),
                0,
                null,
                plain.targets());
        proxy.serve(shop);

        proxy.serve(RunningProxy.named("aaa", "a.example", null, List.of(), target(1, saying("thief"), 1)), shop);

        assertThat(raw(RunningProxy.HTTP, "GET / HTTP/1.0\r\nHost: a.example\r\n\r\n"))
                .endsWith("shop");
        assertThat(proxy.route().closed()).containsValue("it taken by another environment");
    }

    @Test
    void anOpenConnectionHoldsItsInstanceOnlyWhileOthersServe() throws IOException {
        proxy.serve(route(Protocol.TCP, target(1, saying("old"), 1)));
        assertThat(get("/").body()).isEqualTo("old");

        proxy.serve(route(Protocol.TCP, target(2, saying("new"), 1)));
        assertThat(proxy.state().draining()).isEqualTo(Map.of("shop", List.of(1L)));
        proxy.serve(route(Protocol.TCP));

        assertThat(proxy.state().draining()).isEmpty();
    }

    @Test
    void aRequestThatHangsIsSlowAndOnceItsCallerGivesUpAnError() throws IOException {
        proxy.serve(route(Protocol.HTTP, target(1, app(request -> {}).actualPort(), 1)));

        try (var caller = new Socket(proxy.host, STABLE)) {
            caller.getOutputStream().write("GET / HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(UTF_8));
            await().until(() -> proxy.route().trial().baseline().requests() == 1);
            assertThat(proxy.route().trial().baseline().errors()).isZero();
        }

        await().until(() -> proxy.route().trial().baseline().errors() == 1);
        assertThat(proxy.route().trial().baseline().requests()).isOne();
    }

    @Test
    void aNameStaysWithTheEnvironmentThatHadItFirst() throws IOException {
        Orders.Route shop = RunningProxy.named("shop", "shop.example", null, List.of(), target(1, saying("shop"), 1));
        proxy.serve(shop);

        proxy.serve(RunningProxy.named("aaa", "shop.example", null, List.of(), target(1, saying("thief"), 1)), shop);

        assertThat(raw(RunningProxy.HTTP, "GET / HTTP/1.0\r\nHost: Shop.Example:7080\r\n\r\n"))
                .endsWith("shop");
        assertThat(raw(RunningProxy.HTTP, "GET / HTTP/1.0\r\nHost: other.example\r\n\r\n"))
                .contains(" 404 ");
        assertThat(proxy.route().closed()).containsValue("shop.example there taken by another environment");
    }
}
