package dev.rowpost.sink;

import dev.rowpost.api.Options;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** Reads the option {@code ca_file}. Without it, a sink trusts the JVM's authorities. */
public final class Tls {
    private Tls() {}

    public static SSLContext context(Options options) {
        return context(options, UnaryOperator.identity());
    }

    /** Also takes a wrapper for the check of the server's certificate. */
    public static SSLContext context(Options options, UnaryOperator<X509ExtendedTrustManager> wrap) {
        try {
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(
                    options.text("ca_file").map(file -> read(options, file)).orElse(null));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    null,
                    new TrustManager[] {wrap.apply((X509ExtendedTrustManager) managers.getTrustManagers()[0])},
                    null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM has no TLS", e);
        }
    }

    private static KeyStore read(Options options, String file) {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate authority : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("authority" + store.size(), authority);
            }
            if (store.size() == 0) {
                throw options.invalid("ca_file", "holds no certificate; give a PEM file");
            }
            return store;
        } catch (IOException | InvalidPathException e) {
            throw options.invalid("ca_file", "can't be read; check its path and permissions");
        } catch (GeneralSecurityException e) {
            throw options.invalid("ca_file", "holds no certificate; give a PEM file");
        }
    }
}
