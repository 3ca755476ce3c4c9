package io.offkv.it.kit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** A certificate authority made with openssl, and the certificates that it signs. All files are PEM. */
public final class Certificates {

    /** A certificate and its unencrypted PKCS#8 key. */
    public record Identity(Path certificate, Path key) {}

    private final Path folder;
    private final Identity authority;

    public Certificates(Path parent) {
        try {
            folder = Files.createTempDirectory(parent, "ca-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        authority = make("authority", List.of());
    }

    public Path authority() {
        return authority.certificate();
    }

    /** For a server or client at 127.0.0.1 and localhost. */
    public Identity loopback(String commonName) {
        return issue(commonName, "IP:127.0.0.1,DNS:localhost");
    }

    /** For use as server or client, with alternative names such as {@code DNS:other.invalid}. */
    public Identity issue(String commonName, String alternativeNames) {
        return make(
                commonName,
                List.of(
                        "-CA",
                        authority.certificate().toString(),
                        "-CAkey",
                        authority.key().toString(),
                        "-addext",
                        "basicConstraints=critical,CA:FALSE",
                        "-addext",
                        "extendedKeyUsage=serverAuth,clientAuth",
                        "-addext",
                        "subjectAltName=" + alternativeNames));
    }

    /** Trusts this authority, and presents the identity unless it is null. */
    public SSLContext context(Identity identity) {
        PemSslStoreDetails keys = identity == null
                ? null
                : PemSslStoreDetails.forCertificate("file:" + identity.certificate())
                        .withPrivateKey("file:" + identity.key());
        return SslBundle.of(new PemSslStoreBundle(keys, PemSslStoreDetails.forCertificate("file:" + authority())))
                .createSslContext();
    }

    private Identity make(String name, List<String> signing) {
        Identity identity = new Identity(folder.resolve(name + ".crt"), folder.resolve(name + ".key"));
        List<String> command = new ArrayList<>(List.of(
                Programs.require("openssl", "openssl").toString(),
                "req",
                "-x509",
                "-nodes",
                "-days",
                "2",
                "-newkey",
                "ec",
                "-pkeyopt",
                "ec_paramgen_curve:prime256v1",
                "-subj",
                "/CN=" + name,
                "-keyout",
                identity.key().toString(),
                "-out",
                identity.certificate().toString()));
        command.addAll(signing);
        Child.run(command);
        return identity;
    }
}
