package dev.slipway.cli.api;

import dev.slipway.trust.Pin;
import dev.slipway.trust.PinnedTrust;
import dev.slipway.trust.WrongPinException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Trusts a gateway by its pin alone or, if there is none, by Java's authorities. */
final class ServerTrust {

    private static final String WHERE_THE_PIN_IS =
            "'slipway up --expose' prints the pin, and an invite's answer has it";

    private final GatewayUrl url;

    /** One for all requests, since a connection is reused only with the factory that made it. */
    private final @Nullable SSLSocketFactory pinned;

    private final @Nullable SSLContext context;

    ServerTrust(GatewayUrl url, @Nullable Pin pin) {
        this.url = url;
        this.context = pin == null ? null : PinnedTrust.of(pin).context(null);
        this.pinned = context == null ? null : context.getSocketFactory();
    }

    @Nullable
    SSLContext context() {
        return context;
    }

    void applyTo(HttpURLConnection http) {
        if (pinned != null) {
            ((HttpsURLConnection) http).setSSLSocketFactory(pinned);
        }
    }

    /** Throws if the failure is about the server's certificate, which another try does not mend. */
    void failIfUntrusted(IOException failure) {
        // The pin that was found is left out: to copy it from here would be to trust whoever answered.
        if (WrongPinException.behind(failure).isPresent()) {
            throw new CommandFailedException(
                    "the server at " + url + " does not match the pin; " + WHERE_THE_PIN_IS, failure);
        }
        List<Throwable> causes = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .toList();
        if (causes.stream().anyMatch(CertificateException.class::isInstance)) {
            throw new CommandFailedException(
                    "the certificate of " + url + " is not trusted ("
                            + causes.get(causes.size() - 1).getMessage()
                            + "); give its pin to 'slipway login' with --pin, or in SLIPWAY_PIN; " + WHERE_THE_PIN_IS,
                    failure);
        }
    }
}
