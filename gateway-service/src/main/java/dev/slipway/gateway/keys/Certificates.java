package dev.slipway.gateway.keys;

import dev.slipway.schemas.link.Keys;
import java.io.IOException;
import java.math.BigInteger;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** Wraps keys in the certificates that TLS wants. Slipway's own programs go by the keys; names and dates are for others. */
public final class Certificates {

    /** Below the 398 days that some browsers take at most. */
    public static final Duration LIFETIME = Duration.ofDays(365);

    private static final X500Name NAME = new X500Name("CN=Slipway");
    private static final int SERIAL_BITS = 127;

    private Certificates() {}

    /** Whoever has pinned the signer trusts this key as a gateway's. */
    public static X509Certificate forServer(PublicKey key, PrivateKey signer, List<String> hosts, Instant now) {
        GeneralName[] names = hosts.stream()
                .map(host ->
                        new GeneralName(IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host))
                .toArray(GeneralName[]::new);
        try {
            var certificate = new JcaX509v3CertificateBuilder(
                            NAME,
                            new BigInteger(SERIAL_BITS, new SecureRandom()),
                            Date.from(now.minus(Duration.ofDays(1))),
                            Date.from(now.plus(LIFETIME)),
                            NAME,
                            key)
                    .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names))
                    .addExtension(
                            Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(signer));
            return new JcaX509CertificateConverter().getCertificate(certificate);
        } catch (IOException | OperatorCreationException | CertificateException e) {
            throw new IllegalStateException(e);
        }
    }

    /** In Base64. A key that is then thrown away signs it: with the installation's, a node could pass for a gateway. */
    public static String forNode(PublicKey key, Instant now) {
        try {
            PrivateKey nobody = Keys.pairOf(Keys.generate()).getPrivate();
            return Base64.getEncoder()
                    .encodeToString(forServer(key, nobody, List.of("node"), now).getEncoded());
        } catch (CertificateException e) {
            throw new IllegalStateException(e);
        }
    }
}
