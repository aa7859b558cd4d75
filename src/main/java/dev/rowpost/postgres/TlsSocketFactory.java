package dev.rowpost.postgres;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertStore;
import java.security.cert.CertificateFactory;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.postgresql.ssl.NonValidatingFactory;
import org.postgresql.ssl.WrappedFactory;

/**
 * Sets up TLS by libpq's keywords. The driver makes one by reflection for each connection, so renewed files take effect.
 * The driver itself checks the host's name for {@code verify-full}.
 */
public final class TlsSocketFactory extends WrappedFactory {
    /** A file that a setting names can't be used. The message has the fix. */
    static final class BadSetting extends SSLException {
        private static final long serialVersionUID = 1L;

        BadSetting(String message) {
            super(message);
        }
    }

    private final Properties settings;

    public TlsSocketFactory(Properties settings) {
        this.settings = settings;
    }

    @Override
    public Socket createSocket(Socket plain, String host, int port, boolean autoClose) throws IOException {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(ClientCertificate.keyManagers(settings), trustManagers(), null);
            SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, host, port, autoClose);
            String min = settings.getProperty("ssl_min_protocol_version", "TLSv1.2");
            String max = settings.getProperty("ssl_max_protocol_version");
            socket.setEnabledProtocols(Stream.of(socket.getEnabledProtocols())
                    .filter(version -> version.compareTo(min) >= 0 && (max == null || version.compareTo(max) <= 0))
                    .toArray(String[]::new));
            return socket;
        } catch (GeneralSecurityException e) {
            throw new SSLException(e);
        }
    }

    private TrustManager[] trustManagers() throws GeneralSecurityException, BadSetting {
        String roots = settings.getProperty("sslrootcert");
        if (roots == null) {
            if (settings.getProperty("sslmode", "").startsWith("verify")) {
                throw new BadSetting(
                        "sslmode asks for the server's certificate to be checked, and ~/.postgresql/root.crt doesn't exist; name the authority's file in sslrootcert, or give sslrootcert=system");
            }
            return new TrustManager[] {new NonValidatingFactory.NonValidatingTM()};
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        List<X509Certificate> authorities;
        if (roots.equals("system")) {
            factory.init((KeyStore) null);
            authorities = List.of(((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers());
        } else {
            authorities = certificates("sslrootcert", roots);
        }
        PKIXBuilderParameters checks = new PKIXBuilderParameters(
                authorities.stream()
                        .map(authority -> new TrustAnchor(authority, null))
                        .collect(Collectors.toSet()),
                null);
        String lists = settings.getProperty("sslcrl");
        checks.setRevocationEnabled(lists != null || Boolean.getBoolean("com.sun.net.ssl.checkRevocation"));
        if (lists != null) {
            checks.addCertStore(CertStore.getInstance(
                    "Collection",
                    new CollectionCertStoreParameters(
                            read("sslcrl", lists, "revocation list", CertificateFactory::generateCRLs))));
        }
        factory.init(new CertPathTrustManagerParameters(checks));
        return factory.getTrustManagers();
    }

    static List<X509Certificate> certificates(String keyword, String file) throws BadSetting {
        return read(keyword, file, "certificate", CertificateFactory::generateCertificates).stream()
                .map(X509Certificate.class::cast)
                .toList();
    }

    private interface Parser {
        Collection<?> parse(CertificateFactory factory, InputStream in) throws GeneralSecurityException;
    }

    private static Collection<?> read(String keyword, String file, String content, Parser parser) throws BadSetting {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            Collection<?> items = parser.parse(CertificateFactory.getInstance("X.509"), in);
            if (items.isEmpty()) {
                throw new GeneralSecurityException("empty");
            }
            return items;
        } catch (IOException | InvalidPathException e) {
            throw new BadSetting(keyword + " " + file + " can't be read; check its path and permissions");
        } catch (GeneralSecurityException e) {
            throw new BadSetting(
                    keyword + " " + file + " is no " + content + "; give a PEM file with nothing else in it");
        }
    }
}
