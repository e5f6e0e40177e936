package dev.slipway.system.link;

import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Unchecked;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** An RSA certificate for 127.0.0.1 that is its own authority, and a trust store that has it. */
record Authority(Path folder) {

    static Authority create() {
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

    Path certificate() {
        return folder.resolve("certificate.pem");
    }

    Path key() {
        return folder.resolve("key.pem");
    }

    String javaOptions() {
        return "-Djavax.net.ssl.trustStore=" + folder.resolve("trust.p12")
                + " -Djavax.net.ssl.trustStorePassword=public";
    }
}
