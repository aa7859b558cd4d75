package dev.rowpost.testing;

import dev.rowpost.tools.Child;
import java.nio.file.Path;
import java.util.List;

/** Real certificates and keys in one folder, made by OpenSSL. It skips the test if that isn't installed. */
public final class Certificates {
    /** Arguments of {@code openssl req} for a new key. */
    public static final String RSA = "rsa:2048";

    public static final String EC = "ec -pkeyopt ec_paramgen_curve:P-256";

    private final Path folder;

    /** Makes two authorities, {@code ca} and {@code other}, and {@code server}, which {@code ca} signs for 127.0.0.1. */
    public Certificates(Path folder) {
        Programs.require("openssl");
        this.folder = folder;
        for (String name : List.of("ca", "other")) {
            shell("openssl req -x509 -days 2 -nodes -newkey %s -subj /CN=%2$s -keyout %2$s.key -out %2$s.crt"
                    .formatted(EC, name));
        }
        issue("server", "server", EC);
    }

    /** Makes NAME.crt, signed by {@code ca}, and NAME.key in PKCS#8. */
    public void issue(String name, String commonName, String key) {
        issue(name, commonName, key, "IP:127.0.0.1,DNS:" + commonName + ".test");
    }

    /** Also takes the hosts that it names, such as {@code DNS:db.test}. */
    public void issue(String name, String commonName, String key, String hosts) {
        shell("""
      openssl req -nodes -newkey %3$s -subj /CN=%2$s -keyout %1$s.key -out %1$s.csr
      echo subjectAltName=%4$s >%1$s.ext
      openssl x509 -req -days 2 -in %1$s.csr -extfile %1$s.ext -CA ca.crt -CAkey ca.key -CAcreateserial -out %1$s.crt
      """.formatted(name, commonName, key, hosts));
    }

    /** Runs commands in the folder. Only the owner can read the files that they make. */
    public void shell(String commands) {
        new Child(List.of("sh", "-ec", "umask 077; cd \"$0\"\n" + commands, folder.toString()), path("log")).succeed();
    }

    public Path path(String name) {
        return folder.resolve(name);
    }
}
