package dev.slipway.gateway.notice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.schemas.notice.Delivery;
import dev.slipway.schemas.notice.DeliveryState;
import dev.slipway.schemas.notice.Format;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeliveryRulesTest {
    /** Only addresses are read here. Nothing connects. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        169.254.7.7          |               | link-local
        [::ffff:169.254.7.7] |               | link-local
        0x7f.1               |               | different ways
        127.0.0.1            |               | loopback
        [::1]                |               | loopback
        192.0.2.1            | hooks.example | is not in
        """)
    void aReceiverIsHeldToTheRulesForDownloads(String host, String allowed, String cause) {
        assertThatThrownBy(() -> addresses(allowed).resolve(host, 443))
                .isInstanceOf(ReceiverAddresses.Forbidden.class)
                .hasMessageContaining(cause);
    }

    @Test
    void theLoopbackIsOpenToAHostThatIsListed() throws UnknownHostException {
        assertThat(addresses("127.0.0.1:9000").resolve("127.0.0.1", 9000))
                .containsExactly(new InetSocketAddress("127.0.0.1", 9000));
    }

    @Test
    void aDeliveryIsTriedForADayWithGrowingPauses() {
        Instant end = Instant.EPOCH.plus(Duration.ofDays(1));
        Delivery delivery = Delivery.newBuilder()
                .setState(DeliveryState.PENDING)
                .setGivesUpAt(end)
                .build();
        List<Instant> tries = new ArrayList<>();
        while (delivery.getState() == DeliveryState.PENDING) {
            tries.add(delivery.getNextAt());
            delivery = Courier.after(delivery, new Webhooks.Result(false, "HTTP 500"), delivery.getNextAt());
        }

        assertThat(tries)
                .extracting(Instant::getEpochSecond)
                .startsWith(0L, 2L, 6L, 14L)
                .hasSize(58);
        assertThat(tries.get(57)).isAfter(end);
        assertThat(delivery.getState()).isEqualTo(DeliveryState.FAILED);
    }

    @Test
    void aUsersTextPingsNobodyInSlack() {
        var event = new Event(Event.Kind.RUN_FAILED, "1", Instant.EPOCH, "shop", "<!channel> & co", Map.of());

        assertThat(event.body(Format.SLACK)).isEqualTo("{\"text\":\"&lt;!channel&gt; &amp; co\",\"mrkdwn\":false}");
    }

    private static ReceiverAddresses addresses(String allowed) {
        return new ReceiverAddresses(
                new NoticeSettings(Stream.ofNullable(allowed).toList(), Duration.ZERO, Duration.ZERO), false);
    }
}
