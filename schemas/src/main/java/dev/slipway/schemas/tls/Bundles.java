package dev.slipway.schemas.tls;

import org.springframework.boot.autoconfigure.ssl.JksSslBundleProperties;
import org.springframework.boot.autoconfigure.ssl.PemSslBundleProperties;
import org.springframework.boot.autoconfigure.ssl.PropertiesSslBundle;
import org.springframework.boot.autoconfigure.ssl.SslProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.core.env.Environment;

/** Reads {@code spring.ssl.bundle.*} straight from the settings, since the bundles are needed before any bean exists. */
public final class Bundles {

    private Bundles() {}

    public static SslBundle named(String name, Environment settings) {
        SslProperties.Bundles all = Binder.get(settings)
                .bindOrCreate("spring.ssl", SslProperties.class)
                .getBundle();
        PemSslBundleProperties pem = all.getPem().get(name);
        if (pem != null) {
            return PropertiesSslBundle.get(pem);
        }
        JksSslBundleProperties jks = all.getJks().get(name);
        if (jks != null) {
            return PropertiesSslBundle.get(jks);
        }
        throw new IllegalArgumentException("expected an SSL bundle named '" + name
                + "' under spring.ssl.bundle.pem or spring.ssl.bundle.jks and found none");
    }
}
