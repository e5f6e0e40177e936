package dev.slipway.system.harness;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** An RSA certificate for 127.0.0.1 that is its own authority, and a trust store that has it. */
public record Authority(Path folder) {

    public static Authority create() {
        var made = new Authority(Program.newFolder("authority"));
        Unchecked.get(() -> {
            Program.system(
                    Tools.find("openssl").toString(),
                    "req",
                    "-x509",
                    "-newkey",
                    "rsa:2048",
                    "-nodes",
                    "-days",
                    "2",
                    "-subj",
                    "/CN=gateway",
                    "-addext",
                    "subjectAltName=IP:127.0.0.1",
                    "-keyout",
                    made.key().toString(),
                    "-out",
                    made.certificate().toString());
            var store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            try (InputStream in = Files.newInputStream(made.certificate());
                    OutputStream out = Files.newOutputStream(made.folder().resolve("trust.p12"))) {
                store.setCertificateEntry(
                        "gateway", CertificateFactory.getInstance("X.509").generateCertificate(in));
                store.store(out, "public".toCharArray());
            }
            return made;
        });
        return made;
    }

    public Path certificate() {
        return folder.resolve("certificate.pem");
    }

    public Path key() {
        return folder.resolve("key.pem");
    }

    public String javaOptions() {
        return "-Djavax.net.ssl.trustStore=" + folder.resolve("trust.p12")
                + " -Djavax.net.ssl.trustStorePassword=public";
    }

    /** For a server in this JVM. */
    public SSLContext context() {
        var details = PemSslStoreDetails.forCertificate(certificate().toUri().toString())
                .withPrivateKey(key().toUri().toString());
        return SslBundle.of(new PemSslStoreBundle(details, null)).createSslContext();
    }
}
