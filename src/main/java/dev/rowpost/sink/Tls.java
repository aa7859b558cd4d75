package dev.rowpost.sink;

import dev.rowpost.api.Options;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** Reads the option {@code ca_file}. Without it, a sink trusts the JVM's authorities. */
public final class Tls {
    private Tls() {}

    /** With no key manager, it has no client certificate. */
    public static SSLContext context(TrustManager trust, KeyManager... keys) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys, new TrustManager[] {trust}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM has no TLS", e);
        }
    }

    public static X509ExtendedTrustManager trustManager(Options options) {
        try {
            KeyStore store = null;
            Optional<String> file = options.text("ca_file");
            if (file.isPresent()) {
                store = KeyStore.getInstance(KeyStore.getDefaultType());
                store.load(null, null);
                for (X509Certificate authority : certificates(options, "ca_file", file.get())) {
                    store.setCertificateEntry("authority" + store.size(), authority);
                }
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(store);
            return (X509ExtendedTrustManager) managers.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("This JVM has no TLS", e);
        }
    }

    /** Returns at least one, from the file that the option names. */
    public static List<X509Certificate> certificates(Options options, String option, String file) {
        try {
            Collection<? extends Certificate> found = CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(read(options, option, file)));
            if (found.isEmpty()) {
                throw new CertificateException();
            }
            return found.stream().map(X509Certificate.class::cast).toList();
        } catch (CertificateException e) {
            throw options.invalid(option, "holds no certificate; give a PEM file with nothing else in it");
        }
    }

    /** Reads the file that the option names. */
    public static byte[] read(Options options, String option, String file) {
        try {
            return Files.readAllBytes(Path.of(file));
        } catch (IOException | InvalidPathException e) {
            throw options.invalid(option, "can't be read; check its path and permissions");
        }
    }
}
