package dev.rowpost.sink.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rowpost.api.Options;
import dev.rowpost.postgres.PemKey;
import dev.rowpost.sink.Tls;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** The options {@code ca_file}, {@code cert_file}, {@code key_file} and {@code key_password}. */
final class BrokerTls {
    static final List<String> OPTIONS = List.of("ca_file", "cert_file", "key_file", "key_password");

    private static final PemKey PEM = new PemKey("cert_file", "key_password");

    private final Options options;
    private final HostCheck trust;
    private final Optional<String> certificateFile;
    private final Optional<String> keyFile;
    private final Optional<String> keyPassword;

    BrokerTls(Options options) {
        this.options = options;
        trust = new HostCheck(Tls.trustManager(options));
        certificateFile = options.text("cert_file");
        keyFile = options.text("key_file");
        keyPassword = options.text("key_password");
        if (keyFile.isEmpty() && (certificateFile.isPresent() || keyPassword.isPresent())) {
            throw options.invalid("key_file", "is missing; a client certificate needs cert_file and key_file");
        }
        if (certificateFile.isEmpty() && keyFile.isPresent()) {
            throw options.invalid("cert_file", "is missing; a client certificate needs cert_file and key_file");
        }
        readClientKey();
    }

    /** Reads the files for each connection, so that a renewed certificate needs no restart. */
    ClientKeyManager readClientKey() {
        if (certificateFile.isEmpty()) {
            return new ClientKeyManager(List.of(), null);
        }
        List<X509Certificate> chain = Tls.certificates(options, "cert_file", certificateFile.get());
        String text = new String(Tls.read(options, "key_file", keyFile.orElseThrow()), ISO_8859_1);
        try {
            return new ClientKeyManager(
                    chain,
                    PEM.read(
                            text,
                            chain.get(0).getPublicKey(),
                            keyPassword.orElse("").toCharArray()));
        } catch (PemKey.Unusable e) {
            throw options.invalid("key_file", String.valueOf(e.getMessage()));
        }
    }

    /** It checks the server's name as well as its certificate. */
    SSLContext context(ClientKeyManager key) {
        return Tls.context(trust, key);
    }
}
