package dev.slipway.gateway.notice;

import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.Base64;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.io.CloseMode;
import org.springframework.stereotype.Component;

/** Posts and signs as Standard Webhooks lays down. It follows no redirect, and reads no answer's body. */
@Component
final class Webhooks {
    private static final String SECRET_PREFIX = "whsec_";
    private static final int SECRET_BYTES = 32;
    private static final long PATIENCE_SECONDS = 15;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** @param words never hold the URL's path, which is often a credential */
    record Result(boolean taken, String words) {}

    private final ReceiverAddresses addresses;
    private final Clock clock;

    Webhooks(ReceiverAddresses addresses, Clock clock) {
        this.addresses = addresses;
        this.clock = clock;
    }

    static String newSecret() {
        byte[] key = new byte[SECRET_BYTES];
        RANDOM.nextBytes(key);
        return SECRET_PREFIX + Base64.getEncoder().encodeToString(key);
    }

    Result post(Destinations.Destination to, String id, String body) {
        long seconds = clock.instant().getEpochSecond();
        byte[] key = Base64.getDecoder().decode(to.secret().substring(SECRET_PREFIX.length()));
        byte[] signature = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmac(id + "." + seconds + "." + body);
        var post = new HttpPost(to.url());
        post.setHeader("webhook-id", id);
        post.setHeader("webhook-timestamp", seconds);
        post.setHeader("webhook-signature", "v1," + Base64.getEncoder().encodeToString(signature));
        post.setEntity(new StringEntity(body, ContentType.APPLICATION_JSON));
        CompletableFuture.delayedExecutor(PATIENCE_SECONDS, TimeUnit.SECONDS, Runnable::run)
                .execute(post::cancel);
        CloseableHttpClient client = newClient();
        try {
            int status = client.executeOpen(null, post, null).getCode();
            return new Result(status / 100 == 2, "HTTP " + status);
        } catch (IOException | CancellationException e) {
            return new Result(false, post.isCancelled() ? "no answer within " + PATIENCE_SECONDS + " s" : describe(e));
        } finally {
            client.close(CloseMode.IMMEDIATE);
        }
    }

    /** What is no HTTP is not repeated, or a delivery would read the greeting of any port. */
    private static String describe(Exception failure) {
        if (failure instanceof ReceiverAddresses.Forbidden || failure instanceof SSLException) {
            return String.valueOf(failure.getMessage());
        }
        return failure instanceof UnknownHostException
                ? "unknown host"
                : failure instanceof ConnectException ? "no connection" : "no answer in HTTP";
    }

    private CloseableHttpClient newClient() {
        Http1Config boundedHeaders = Http1Config.custom()
                .setMaxHeaderCount(200)
                .setMaxLineLength(16 << 10)
                .build();
        return HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setDnsResolver(addresses)
                        .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                                .http1Config(boundedHeaders)
                                .build())
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(5, TimeUnit.SECONDS)
                                .build())
                        .build())
                .setUserAgent("Slipway")
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableCookieManagement()
                .disableContentCompression()
                .build();
    }
}
