package dev.slipway.node.source.flist;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.transfer.Sha256;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.HttpService;
import dev.slipway.origin.Url;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.hc.core5.net.PercentCodec;

/** A bucket that is named in the path, with the key that the route has. Requests are signed in their query, by version 4. */
final class S3Store implements Store {

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);
    private static final Pattern REGION = Pattern.compile("[?&]region=([\\w-]+)");
    private static final String ALGORITHM = "AWS4-HMAC-SHA256";

    private final Url bucket;
    private final String region;
    private final List<String> key;
    private final HttpService service;
    private final Clock clock;

    /** @param route as an http or https URL */
    S3Store(Url route, HttpOrigins http, Duration silence, Clock clock) {
        bucket = new Url(
                route.scheme(), null, route.host(), route.port(), route.target().replaceFirst("/*(\\?.*)?$", ""));
        region = REGION.matcher(route.target())
                .results()
                .map(named -> named.group(1))
                .findFirst()
                .orElse("us-east-1");
        key = route.login() == null ? List.of() : List.of(route.login().split(":", 2));
        service = new HttpService(http.pinned(bucket, Credentials.NONE), silence);
        this.clock = clock;
    }

    @Override
    public byte[] get(Block block, LongConsumer received) throws Fault, InterruptedException {
        String path = "/" + block.id();
        return service.get(
                        key.isEmpty() ? path : path + "?" + signedQuery(bucket.target() + path),
                        Block.MAX_STORED_BYTES,
                        received)
                .content();
    }

    @Override
    public void close() {
        service.close();
    }

    private String signedQuery(String path) {
        String time = TIME.format(clock.instant());
        List<String> scope = List.of(time.substring(0, 8), region, "s3", "aws4_request");
        String query =
                "X-Amz-Algorithm=%s&X-Amz-Credential=%s&X-Amz-Date=%s&X-Amz-Expires=3600&X-Amz-SignedHeaders=host"
                        .formatted(
                                ALGORITHM,
                                PercentCodec.encode(key.get(0) + "/" + String.join("/", scope), UTF_8),
                                time);
        String host = bucket.toString().split("/")[2];
        String request = String.join("\n", "GET", path, query, "host:" + host, "", "host", "UNSIGNED-PAYLOAD");
        byte[] secret = ("AWS4" + key.get(1)).getBytes(UTF_8);
        for (String part : scope) {
            secret = hmac(secret, part);
        }
        return query + "&X-Amz-Signature="
                + HexFormat.of()
                        .formatHex(hmac(
                                secret,
                                String.join("\n", ALGORITHM, time, String.join("/", scope), Sha256.of(request))));
    }

    private static byte[] hmac(byte[] key, String text) {
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmac(text);
    }
}
