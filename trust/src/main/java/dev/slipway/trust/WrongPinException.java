package dev.slipway.trust;

import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A server has another key than the one that was expected. */
public final class WrongPinException extends CertificateException {

    private static final long serialVersionUID = 1;

    WrongPinException(Pin expected, Pin found) {
        super("expected the pin " + expected + " and found " + found);
    }

    /** The TLS stack wraps what a trust manager throws. */
    public static Optional<WrongPinException> behind(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(WrongPinException.class::isInstance)
                .map(WrongPinException.class::cast)
                .findFirst();
    }
}
