package dev.rowpost.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.schema.SchemaVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The pom has the release's number, and the jar takes it from there. The files that repeat it must agree. */
class ReleaseNumberTest {
    static String release() throws IOException {
        return find("pom.xml", "<version>(.*?)</version>").get(0);
    }

    @Test
    void theManualAndTheManifestsNameThisRelease() throws IOException {
        assertThat(find("docker/kubernetes.yaml", "image: rowpost:(.*)")).containsOnly(release());
        assertThat(find("docs/spring.md", "<artifactId>rowpost</artifactId>\\s*<version>(.*?)<"))
                .containsOnly(release());
        assertThat(find("CHANGELOG.md", "(?m)^## (.*)"))
                .startsWith(release() + " (schema version " + SchemaVersion.CURRENT + ")");
    }

    private static List<String> find(String file, String pattern) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(Path.of(file)))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
