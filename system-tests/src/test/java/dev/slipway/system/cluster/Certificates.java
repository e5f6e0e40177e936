package dev.slipway.system.cluster;

import dev.slipway.system.harness.Program;
import java.nio.file.Path;

/** A private CA, and a certificate from it for servers on loopback. All are PEM files. */
record Certificates(Path ca, Path certificate, Path key) {

    static final String KAFKA_HOST = "kafka.test";

    static Certificates create() {
        Path folder = Program.newFolder("certificates");
        Command openssl = Command.of(folder, "openssl");
        String request = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 ";
        openssl.run((Object[]) (request + "-subj /CN=test-ca -keyout ca.key -out ca.pem").split(" "));
        openssl.run((Object[]) (request + "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
                        + " -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1,DNS:" + KAFKA_HOST)
                .split(" "));
        return new Certificates(folder.resolve("ca.pem"), folder.resolve("server.pem"), folder.resolve("server.key"));
    }
}
