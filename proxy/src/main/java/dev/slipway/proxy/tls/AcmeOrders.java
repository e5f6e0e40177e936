package dev.slipway.proxy.tls;

import dev.slipway.proxy.api.Orders;
import io.vertx.core.Vertx;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.io.StringWriter;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.KeyPair;
import java.security.Security;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.shredzone.acme4j.Account;
import org.shredzone.acme4j.AccountBuilder;
import org.shredzone.acme4j.Authorization;
import org.shredzone.acme4j.Order;
import org.shredzone.acme4j.Problem;
import org.shredzone.acme4j.Session;
import org.shredzone.acme4j.Status;
import org.shredzone.acme4j.challenge.Http01Challenge;
import org.shredzone.acme4j.exception.AcmeException;
import org.shredzone.acme4j.util.KeyPairUtils;

/** Orders a certificate for one name, and proves the name over HTTP. The node's account is made with its first order. */
record AcmeOrders(Orders.Acme server, Path folder, Map<String, String> proofs, Vertx vertx) {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** The ACME client needs it. Only to verify a class that names it, the JVM would read its signed JAR into memory. */
    private static final class BouncyCastle {
        static void install() {
            if (Security.getProvider(BouncyCastleProvider.PROVIDER_NAME) == null) {
                Security.addProvider(new BouncyCastleProvider());
            }
        }
    }

    /** Leaves the key and the chain in that file. */
    void order(String host, Path file) throws IOException, InterruptedException {
        BouncyCastle.install();
        try {
            Order order = account().newOrder().domain(host).create();
            for (Authorization authorization : order.getAuthorizations()) {
                if (authorization.getStatus() != Status.VALID) {
                    prove(authorization);
                }
            }
            KeyPair key = KeyPairUtils.createECKeyPair("secp256r1");
            order.waitUntilReady(PATIENCE);
            order.execute(key);
            if (order.waitForCompletion(PATIENCE) != Status.VALID) {
                throw refusal(order.getError());
            }
            var pem = new StringWriter();
            KeyPairUtils.writeKeyPair(key, pem);
            order.getCertificate().writeCertificate(pem);
            save(file, pem.toString());
        } catch (AcmeException e) {
            throw new IOException(e.getMessage() + (e.getCause() == null ? "" : ": " + e.getCause()), e);
        }
    }

    private void prove(Authorization authorization) throws AcmeException, IOException, InterruptedException {
        Http01Challenge challenge = authorization
                .findChallenge(Http01Challenge.class)
                .orElseThrow(() -> new IOException("the server offers no proof over HTTP"));
        proofs.put(challenge.getToken(), challenge.getAuthorization());
        try {
            challenge.trigger();
            if (challenge.waitForCompletion(PATIENCE) != Status.VALID) {
                throw refusal(challenge.getError());
            }
        } finally {
            proofs.remove(challenge.getToken());
        }
    }

    private static IOException refusal(Optional<Problem> problem) {
        return new IOException(problem.map(Problem::toString).orElse("the server gave no reason"));
    }

    private Account account() throws AcmeException, IOException {
        Path file = folder.resolve("account.key");
        if (Files.notExists(file)) {
            var pem = new StringWriter();
            KeyPairUtils.writeKeyPair(KeyPairUtils.createECKeyPair("secp256r1"), pem);
            save(file, pem.toString());
        }
        var builder = new AccountBuilder()
                .agreeToTermsOfService()
                .useKeyPair(KeyPairUtils.readKeyPair(Files.newBufferedReader(file)));
        Optional.ofNullable(server.contact()).ifPresent(builder::addEmail);
        return builder.create(session());
    }

    private Session session() throws IOException {
        if (server.trust() == null) {
            return new Session(server.directory());
        }
        HttpClient client;
        try {
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(
                    null,
                    new PemTrustOptions()
                            .addCertPath(server.trust())
                            .getTrustManagerFactory(vertx)
                            .getTrustManagers(),
                    null);
            client = HttpClient.newBuilder()
                    .sslContext(tls)
                    .connectTimeout(PATIENCE)
                    .build();
        } catch (Exception e) {
            throw new IOException("expected certificates in " + server.trust() + ": " + e.getMessage(), e);
        }
        return new Session(server.directory()) {
            @Override
            public HttpClient getHttpClient() {
                return client;
            }
        };
    }

    private void save(Path file, String pem) throws IOException {
        // A temporary file is its owner's alone.
        Path draft = Files.createTempFile(Files.createDirectories(folder), "", ".new");
        Files.writeString(draft, pem, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
