package dev.rowpost.sink.broker;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Gives one connection its client certificate, if there is one, and notes whether the server asked for it. A server that
 * refuses the answer often just cuts the connection, so the error alone doesn't show why.
 */
final class ClientKeyManager extends X509ExtendedKeyManager {
    private final List<X509Certificate> chain;
    private final @Nullable PrivateKey key;
    private volatile boolean asked;

    ClientKeyManager(List<X509Certificate> chain, @Nullable PrivateKey key) {
        this.chain = chain;
        this.key = key;
    }

    /** Takes the reason why the connection failed before any answer to the login. */
    String explain(String reason) {
        if (!asked) {
            return reason;
        }
        return key == null
                ? "it asks for a client certificate; set cert_file and key_file (" + reason + ")"
                : "it may have refused the certificate in cert_file; check its issuer and expiry (" + reason + ")";
    }

    /** The server decides whether it trusts the issuer. */
    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        asked = true;
        return key != null && List.of(keyTypes).contains(key.getAlgorithm()) ? "client" : null;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return chain.toArray(X509Certificate[]::new);
    }

    @Override
    public @Nullable PrivateKey getPrivateKey(String alias) {
        return key;
    }

    // A client's socket calls none of these.

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String[] getServerAliases(String keyType, Principal[] issuers) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        throw new UnsupportedOperationException();
    }
}
