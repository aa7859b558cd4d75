package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.tools.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code rowpost} script, with JDKs that only say what they are asked to do with a class archive. */
class LauncherTest {
    @TempDir
    private Path home;

    @Test
    void eachJdkGetsAnArchiveOfItsOwn() throws IOException {
        Files.copy(Path.of("rowpost"), home.resolve("rowpost"));
        for (String folder : List.of("codegen", "db", "src", "target")) {
            Files.createDirectory(home.resolve(folder));
        }
        for (String file : List.of("pom.xml", "target/tools.classpath", "target/rowpost.jar")) {
            Files.createFile(home.resolve(file));
        }
        assertThat(home.resolve("target/rowpost.jar").toFile().setLastModified(2000))
                .isTrue();
        for (String source : List.of("pom.xml", "codegen", "db", "src")) {
            assertThat(home.resolve(source).toFile().setLastModified(1000)).isTrue();
        }

        assertThat(status("a", "17.0.1")).isEqualTo("no archive");
        assertThat(status("a", "17.0.1")).isEqualTo("archive of a 17.0.1");
        assertThat(status("b", "17.0.1")).isEqualTo("no archive");
        assertThat(status("b", "17.0.1")).isEqualTo("archive of b 17.0.1");
        assertThat(status("a", "17.0.2")).isEqualTo("no archive");
        assertThat(status("a", "17.0.2")).isEqualTo("archive of a 17.0.2");
    }

    private String status(String jdk, String version) throws IOException {
        Path java = Files.createDirectories(home.resolve(jdk + "/bin")).resolve("java");
        Files.writeString(java, """
                #!/bin/sh
                case $1 in
                  -fullversion) echo %2$s >&2 ;;
                  -Xshare:dump) echo archive of %1$s %2$s > "${3#*=}" ;;
                  -XX:SharedArchiveFile=*) cat "${1#*=}" ;;
                  *) echo no archive ;;
                esac
                """.formatted(jdk, version));
        assertThat(java.toFile().setExecutable(true)).isTrue();
        Path log = Files.createTempFile(home, "status", ".log");
        List<String> command = List.of("env", "JAVA_HOME=" + home.resolve(jdk), "bash", home + "/rowpost", "status");
        try (Child launcher = new Child(command, log)) {
            launcher.succeed();
        }
        return Files.readString(log).strip();
    }
}
