package dev.slipway.schemas.tls;

import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.SslConfigs;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * Spells {@code spring.kafka.ssl.bundle} out as Kafka's own PEM settings. Spring Boot gives a bundle only to the clients
 * that it makes itself. The binders make theirs, in contexts of their own, and share nothing with us but the settings.
 */
public final class KafkaBundles {

    private static final List<String> SCOPES = List.of(
            "spring.kafka",
            "spring.kafka.admin",
            "spring.kafka.consumer",
            "spring.kafka.producer",
            "spring.kafka.streams");

    private KafkaBundles() {}

    public static void spellOut(ConfigurableEnvironment settings) {
        Map<String, Object> spelled = new HashMap<>();
        for (String scope : SCOPES) {
            String name = settings.getProperty(scope + ".ssl.bundle", "");
            if (!name.isEmpty()) {
                spelled.put(scope + ".ssl.bundle", "");
                clientSettings(name, Bundles.named(name, settings))
                        .forEach((key, value) -> spelled.put(scope + ".properties[" + key + "]", value));
            }
        }
        if (!spelled.isEmpty()) {
            settings.getPropertySources().addFirst(new MapPropertySource("kafkaBundles", spelled));
        }
    }

    private static Map<String, String> clientSettings(String name, SslBundle bundle) {
        Map<String, String> client = new HashMap<>();
        try {
            addTrust(bundle, client);
            addIdentity(bundle, client);
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("the SSL bundle '" + name + "' cannot be read", e);
        }
        client.put(SslConfigs.SSL_PROTOCOL_CONFIG, bundle.getProtocol());
        String[] ciphers = bundle.getOptions().getCiphers();
        if (ciphers != null) {
            client.put(SslConfigs.SSL_CIPHER_SUITES_CONFIG, String.join(",", ciphers));
        }
        String[] protocols = bundle.getOptions().getEnabledProtocols();
        if (protocols != null) {
            client.put(SslConfigs.SSL_ENABLED_PROTOCOLS_CONFIG, String.join(",", protocols));
        }
        return client;
    }

    private static void addTrust(SslBundle bundle, Map<String, String> client) throws GeneralSecurityException {
        KeyStore store = bundle.getStores().getTrustStore();
        if (store == null) {
            return;
        }
        var certificates = new StringBuilder();
        for (String alias : Collections.list(store.aliases())) {
            Certificate certificate = store.getCertificate(alias);
            if (certificate != null) {
                certificates.append(pem("CERTIFICATE", certificate.getEncoded()));
            }
        }
        client.put(SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG, "PEM");
        client.put(SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG, certificates.toString());
    }

    private static void addIdentity(SslBundle bundle, Map<String, String> client) throws GeneralSecurityException {
        KeyStore store = bundle.getStores().getKeyStore();
        if (store == null) {
            return;
        }
        String alias = keyAlias(bundle, store);
        String password = Objects.requireNonNullElse(
                bundle.getKey().getPassword(),
                Objects.requireNonNullElse(bundle.getStores().getKeyStorePassword(), ""));
        Key key = store.getKey(alias, password.toCharArray());
        var chain = new StringBuilder();
        for (Certificate certificate : store.getCertificateChain(alias)) {
            chain.append(pem("CERTIFICATE", certificate.getEncoded()));
        }
        client.put(SslConfigs.SSL_KEYSTORE_TYPE_CONFIG, "PEM");
        client.put(SslConfigs.SSL_KEYSTORE_KEY_CONFIG, pem("PRIVATE KEY", key.getEncoded()));
        client.put(SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG, chain.toString());
    }

    private static String keyAlias(SslBundle bundle, KeyStore store) throws GeneralSecurityException {
        String wanted = bundle.getKey().getAlias();
        for (String alias : wanted == null ? Collections.list(store.aliases()) : List.of(wanted)) {
            if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
                return alias;
            }
        }
        throw new GeneralSecurityException(
                "expected a private key in the key store of Kafka's SSL bundle and found none");
    }

    private static String pem(String label, byte[] content) {
        return "-----BEGIN %1$s-----%n%2$s%n-----END %1$s-----%n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(content));
    }
}
