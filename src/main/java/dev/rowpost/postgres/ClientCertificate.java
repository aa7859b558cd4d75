package dev.rowpost.postgres;

import dev.rowpost.postgres.TlsSocketFactory.BadSetting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.PasswordCallback;
import org.postgresql.ssl.BaseX509KeyManager;
import org.postgresql.ssl.LazyKeyManager;
import org.postgresql.ssl.PKCS12KeyManager;
import org.postgresql.util.PSQLException;

/** Loads {@code sslcert} and {@code sslkey}. The driver reads DER and PKCS#12 keys, but few of the PEM forms. */
final class ClientCertificate {
    private static final Pattern PEM_KEY =
            Pattern.compile("-----BEGIN (RSA |EC |ENCRYPTED |)PRIVATE KEY-----(.*?)-----END", Pattern.DOTALL);
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_0 = {0x02, 0x01, 0x00};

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
            Matcher pem = PEM_KEY.matcher(Files.readString(Path.of(key), StandardCharsets.ISO_8859_1));
            PrivateKey privateKey;
            if (pem.find()) {
                BaseX509KeyManager.validateKeyFilePermissions(Path.of(key));
                privateKey = fromPem(pem.group(1), pem.group(2), chain.get(0).getPublicKey(), password);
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
        } catch (PSQLException e) {
            throw new BadSetting("sslkey " + key + " can't be used: " + e.getMessage());
        }
    }

    private static PrivateKey fromPem(String form, String text, PublicKey publicKey, char[] password)
            throws BadSetting {
        if (text.contains("Proc-Type:")) {
            throw new BadSetting(
                    "sslkey is encrypted in OpenSSL's old format; convert it with: openssl pkcs8 -topk8 -in OLD.key -out NEW.key");
        }
        try {
            byte[] bytes = Base64.getMimeDecoder().decode(text);
            PKCS8EncodedKeySpec key = switch (form) {
                case "" -> new PKCS8EncodedKeySpec(bytes);
                case "ENCRYPTED " -> decrypt(new EncryptedPrivateKeyInfo(bytes), password);
                // PKCS#1 and SEC 1 are the inner part of PKCS#8, which only adds the algorithm.
                default ->
                    new PKCS8EncodedKeySpec(der(SEQUENCE, VERSION_0, algorithmOf(publicKey), der(OCTET_STRING, bytes)));
            };
            return KeyFactory.getInstance(publicKey.getAlgorithm()).generatePrivate(key);
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new BadSetting(
                    form.equals("ENCRYPTED ")
                            ? "sslkey can't be decrypted; check sslpassword, or encrypt it anew with: openssl pkcs8 -topk8 -v2 aes256"
                            : "sslkey is not a key for the certificate in sslcert; give the matching one");
        }
    }

    private static PKCS8EncodedKeySpec decrypt(EncryptedPrivateKeyInfo key, char[] password)
            throws GeneralSecurityException {
        // For PBES2, which OpenSSL writes, only the parameters name the cipher.
        String algorithm =
                key.getAlgName().equals("PBES2") ? key.getAlgParameters().toString() : key.getAlgName();
        Cipher cipher = Cipher.getInstance(algorithm);
        cipher.init(
                Cipher.DECRYPT_MODE,
                SecretKeyFactory.getInstance(algorithm).generateSecret(new PBEKeySpec(password)),
                key.getAlgParameters());
        return key.getKeySpec(cipher);
    }

    /** The first element of the public key's DER sequence. */
    private static byte[] algorithmOf(PublicKey key) {
        byte[] encoded = key.getEncoded();
        int start = 2 + (encoded[1] < 0 ? encoded[1] & 0x7F : 0);
        return Arrays.copyOfRange(encoded, start, start + 2 + encoded[start + 1]);
    }

    private static byte[] der(int tag, byte[]... parts) {
        int length = Stream.of(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        out.writeBytes(
                length < 0x80
                        ? new byte[] {(byte) length}
                        : length < 0x100
                                ? new byte[] {(byte) 0x81, (byte) length}
                                : new byte[] {(byte) 0x82, (byte) (length >> 8), (byte) length});
        Stream.of(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
