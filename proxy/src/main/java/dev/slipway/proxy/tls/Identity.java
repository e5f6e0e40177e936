package dev.slipway.proxy.tls;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;

/** A chain of certificates, and the key of the first. */
record Identity(PrivateKey key, List<X509Certificate> chain) {
    private static final int DNS_NAME = 2;

    /** From one PEM text with both, in either order. The message of a failure holds nothing of the text. */
    static Identity read(Path file) throws IOException {
        List<X509Certificate> chain = new ArrayList<>();
        List<PrivateKeyInfo> keys = new ArrayList<>();
        Identity identity;
        try (var pem = new PEMParser(Files.newBufferedReader(file))) {
            for (Object part = pem.readObject(); part != null; part = pem.readObject()) {
                if (part instanceof X509CertificateHolder certificate) {
                    chain.add(new JcaX509CertificateConverter().getCertificate(certificate));
                } else if (part instanceof PEMKeyPair pair) {
                    keys.add(pair.getPrivateKeyInfo());
                } else if (part instanceof PrivateKeyInfo key) {
                    keys.add(key);
                }
            }
            KeyFactory factory =
                    KeyFactory.getInstance(chain.get(0).getPublicKey().getAlgorithm());
            identity = new Identity(
                    factory.generatePrivate(new PKCS8EncodedKeySpec(keys.get(0).getEncoded())), chain);
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            throw new IOException(
                    "expected one PEM text with both a chain of certificates and its key, RSA or EC and without a password",
                    e);
        }
        if (!identity.keyFits()) {
            throw new IOException("expected the key of the first certificate, and found another");
        }
        return identity;
    }

    Instant expiresAt() {
        return chain.get(0).getNotAfter().toInstant();
    }

    /** With a third of its life left. */
    Instant renewAt() {
        return expiresAt()
                .minus(Duration.between(chain.get(0).getNotBefore().toInstant(), expiresAt())
                        .dividedBy(3));
    }

    boolean covers(String host) {
        String wildcard = host.replaceFirst("^[^.]*", "*");
        try {
            return Stream.ofNullable(chain.get(0).getSubjectAlternativeNames())
                    .flatMap(Collection::stream)
                    .filter(name -> name.get(0).equals(DNS_NAME))
                    .map(name -> name.get(1).toString())
                    .anyMatch(name -> name.equalsIgnoreCase(host) || name.equalsIgnoreCase(wildcard));
        } catch (CertificateParsingException e) {
            return false;
        }
    }

    private boolean keyFits() {
        try {
            Signature signature =
                    Signature.getInstance(key.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA");
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(chain.get(0).getPublicKey());
            return signature.verify(signed);
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        return "the identity of " + chain.get(0).getSubjectX500Principal();
    }
}
