package dev.rowpost.postgres;

import dev.rowpost.postgres.TlsSocketFactory.BadSetting;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.PasswordCallback;
import org.postgresql.ssl.LazyKeyManager;
import org.postgresql.ssl.PKCS12KeyManager;
import org.postgresql.util.PSQLException;

/** Loads {@code sslcert} and {@code sslkey}. The driver reads DER and PKCS#12 keys, but few of the PEM forms. */
final class ClientCertificate {
    private static final PemKey PEM = new PemKey("sslcert", "sslpassword");

    private ClientCertificate() {}

    static KeyManager[] keyManagers(Properties settings) throws IOException, GeneralSecurityException {
        String certificate = settings.getProperty("sslcert");
        String key = settings.getProperty("sslkey", "");
        char[] password = settings.getProperty("sslpassword", "").toCharArray();
        CallbackHandler givePassword = callbacks -> ((PasswordCallback) callbacks[0]).setPassword(password);
        boolean isBundle = key.matches("(?i).*\\.(p12|pfx)");
        if (settings.getProperty("sslcertmode", "").equals("disable") || (certificate == null && !isBundle)) {
            return new KeyManager[0];
        }
        if (key.isEmpty() || !Files.isRegularFile(Path.of(key)) || !Files.isReadable(Path.of(key))) {
            throw new BadSetting(
                    "the client certificate has no key that can be read; check sslkey's path and permissions");
        }
        try {
            if (isBundle) {
                PKCS12KeyManager bundle = new PKCS12KeyManager(key, givePassword);
                bundle.getPrivateKey("user");
                bundle.throwKeyManagerException();
                return new KeyManager[] {bundle};
            }
            List<X509Certificate> chain = TlsSocketFactory.certificates("sslcert", Objects.requireNonNull(certificate));
            String text = Files.readString(Path.of(key), StandardCharsets.ISO_8859_1);
            PrivateKey privateKey;
            if (PemKey.isIn(text)) {
                requirePrivate(Path.of(key));
                privateKey = PEM.read(text, chain.get(0).getPublicKey(), password);
            } else {
                LazyKeyManager der = new LazyKeyManager(certificate, key, givePassword, false);
                privateKey = der.getPrivateKey("user");
                der.throwKeyManagerException();
            }
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setKeyEntry("client", privateKey, password, chain.toArray(X509Certificate[]::new));
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(store, password);
            return factory.getKeyManagers();
        } catch (PemKey.Unusable e) {
            throw new BadSetting("sslkey " + e.getMessage());
        } catch (PSQLException e) {
            throw new BadSetting("sslkey " + key + " can't be used: " + e.getMessage());
        }
    }

    /** As in libpq, only root's key may be read by a group, and Windows has no check. */
    private static void requirePrivate(Path key) throws IOException {
        if (key.getFileSystem().supportedFileAttributeViews().contains("unix")) {
            String mode = PosixFilePermissions.toString(Files.getPosixFilePermissions(key));
            if (!mode.matches(Files.getAttribute(key, "unix:uid").equals(0) ? "....-----" : "...------")) {
                throw new BadSetting("sslkey " + key + " has group or world access; run chmod 600 on it");
            }
        }
    }
}
