package dev.slipway.origin;

import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Objects;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** One request failed. The message completes "expected the artifact and found", and holds no credential or query. */
public final class Fault extends Exception {

    private final @Nullable ErrorCode code;
    private final Duration retryAfter;

    private Fault(@Nullable ErrorCode code, String found, Duration retryAfter) {
        super(found);
        this.code = code;
        this.retryAfter = retryAfter;
    }

    /** Asking again will not help. */
    public static Fault permanent(ErrorCode code, String found) {
        return new Fault(code, found, Duration.ZERO);
    }

    public static Fault passing(String found) {
        return passing(found, Duration.ZERO);
    }

    public static Fault passing(String found, Duration retryAfter) {
        return new Fault(null, found, retryAfter);
    }

    /** Uses neither the exception nor its text, either of which may quote the request. */
    public static Fault of(IOException failure) {
        if (failure instanceof AddressPolicy.Forbidden forbidden) {
            return permanent(ErrorCode.ARTIFACT_DENIED, forbidden.reason());
        } else if (failure instanceof SSLPeerUnverifiedException
                || failure.getCause() instanceof CertificateException) {
            return permanent(
                    ErrorCode.ARTIFACT_DENIED, "a TLS certificate that this node does not trust for that host");
        } else if (failure instanceof UnknownHostException) {
            return passing("a host name that does not resolve");
        } else if (failure instanceof ConnectException || failure instanceof NoRouteToHostException) {
            return passing("nothing that accepts a connection");
        } else if (failure instanceof SSLException) {
            return passing("a TLS connection that failed");
        }
        return passing("a cut connection");
    }

    Fault at(Object place) {
        return new Fault(code, getMessage() + " at " + place, retryAfter);
    }

    /** Null if the fault may pass. */
    public @Nullable ErrorCode code() {
        return code;
    }

    /** How long the origin has asked to be left alone. */
    public Duration retryAfter() {
        return retryAfter;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}
