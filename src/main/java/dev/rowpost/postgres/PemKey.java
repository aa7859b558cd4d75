package dev.rowpost.postgres;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Reads a client certificate's private key from PEM: PKCS#8, which may be encrypted, PKCS#1 or SEC 1. */
public final class PemKey {
    private static final Pattern BLOCK =
            Pattern.compile("-----BEGIN (RSA |EC |ENCRYPTED |)PRIVATE KEY-----(.*?)-----END", Pattern.DOTALL);
    private static final Map<String, String> SIGNATURES =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_0 = {0x02, 0x01, 0x00};

    private final String certificateSetting;
    private final String passwordSetting;

    /** The message continues a sentence that starts with the key's setting, and has the fix. */
    public static final class Unusable extends Exception {
        private static final long serialVersionUID = 1L;

        private Unusable(String problem) {
            super(problem);
        }
    }

    /** Takes the names of two settings, for messages. */
    public PemKey(String certificateSetting, String passwordSetting) {
        this.certificateSetting = certificateSetting;
        this.passwordSetting = passwordSetting;
    }

    static boolean isIn(String text) {
        return BLOCK.matcher(text).find();
    }

    /** Returns the text's first key, which must belong to the certificate's public key. */
    public PrivateKey read(String text, PublicKey publicKey, char[] password) throws Unusable {
        Matcher block = BLOCK.matcher(text);
        if (!block.find()) {
            throw new Unusable("holds no private key; give a PEM file");
        }
        if (block.group(2).contains("Proc-Type:")) {
            throw new Unusable(
                    "is encrypted in OpenSSL's old format; convert it with: openssl pkcs8 -topk8 -in OLD.key -out NEW.key");
        }
        try {
            byte[] bytes = Base64.getMimeDecoder().decode(block.group(2));
            PKCS8EncodedKeySpec encoded = switch (block.group(1)) {
                case "" -> new PKCS8EncodedKeySpec(bytes);
                case "ENCRYPTED " -> decrypt(bytes, password);
                // PKCS#1 and SEC 1 are the inner part of PKCS#8, which only adds the algorithm.
                default ->
                    new PKCS8EncodedKeySpec(der(SEQUENCE, VERSION_0, algorithmOf(publicKey), der(OCTET_STRING, bytes)));
            };
            PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm()).generatePrivate(encoded);
            requirePair(key, publicKey);
            return key;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new Unusable("is not a key for the certificate in " + certificateSetting + "; give the matching one");
        }
    }

    /** A server would only cut the connection, as it does for a pair of a rarer algorithm. */
    private static void requirePair(PrivateKey key, PublicKey publicKey) throws GeneralSecurityException {
        String algorithm = SIGNATURES.get(publicKey.getAlgorithm());
        if (algorithm == null) {
            return;
        }
        Signature signature = Signature.getInstance(algorithm);
        signature.initSign(key);
        signature.update(publicKey.getEncoded());
        byte[] signed = signature.sign();
        signature.initVerify(publicKey);
        signature.update(publicKey.getEncoded());
        if (!signature.verify(signed)) {
            throw new InvalidKeyException();
        }
    }

    private PKCS8EncodedKeySpec decrypt(byte[] bytes, char[] password) throws Unusable {
        try {
            EncryptedPrivateKeyInfo key = new EncryptedPrivateKeyInfo(bytes);
            // For PBES2, which OpenSSL writes, only the parameters name the cipher.
            String algorithm =
                    key.getAlgName().equals("PBES2") ? key.getAlgParameters().toString() : key.getAlgName();
            Cipher cipher = Cipher.getInstance(algorithm);
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    SecretKeyFactory.getInstance(algorithm).generateSecret(new PBEKeySpec(password)),
                    key.getAlgParameters());
            return key.getKeySpec(cipher);
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new Unusable("can't be decrypted; check " + passwordSetting
                    + ", or encrypt it anew with: openssl pkcs8 -topk8 -v2 aes256");
        }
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
