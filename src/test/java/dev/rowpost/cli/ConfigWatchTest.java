package dev.rowpost.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.config.Configuration;
import dev.rowpost.config.InputFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Takes the polls one by one. */
class ConfigWatchTest {
    @TempDir
    private Path folder;

    private final List<String> reloads = new ArrayList<>();
    private Path file;
    private ConfigWatch watch;

    /** The files are laid out as Kubernetes mounts a ConfigMap. */
    @BeforeEach
    void start() throws IOException {
        mount("first");
        file = Files.createSymbolicLink(folder.resolve("rowpost.yaml"), Path.of("..data/rowpost.yaml"));
        InputFiles files = new InputFiles();
        Configuration.read(file, Map.of(), files);
        watch = new ConfigWatch(files, (next, isRetry) -> {
            try {
                reloads.add(Configuration.read(file, Map.of(), next).sourceUrl().orElse("none"));
                return true;
            } catch (ConfigurationException e) {
                reloads.add(isRetry ? "retried" : "refused");
                return false;
            }
        });
    }

    @Test
    void aSwappedLinkReloadsOnceAndTheSameContentNever() throws Exception {
        Files.writeString(file, Files.readString(file));
        poll(3);
        mount("second");
        poll(5);

        assertThat(reloads).containsExactly("second");
    }

    @Test
    void whatOnlyOnePollSeesIsNotLoaded() throws Exception {
        Files.move(file, folder.resolve("rowpost.yaml~"));
        poll(1);
        Files.writeString(file, "");
        poll(1);
        Files.writeString(file, "source:\n  url: sec");
        poll(1);
        Files.writeString(file, "source:\n  url: second");
        poll(2);

        assertThat(reloads).containsExactly("second");
    }

    @Test
    void aSecretFileIsWatchedFromBeforeItExistsUntilItIsUnused() throws Exception {
        Path secret = folder.resolve("secret");
        Files.writeString(file, "source: {url: '${file:" + secret + "}'}");
        poll(2);
        Files.writeString(secret, "one\n");
        poll(2);
        Files.writeString(secret, "two\n");
        poll(2);
        Files.writeString(file, "source: {url: plain}");
        poll(2);
        Files.delete(secret);
        poll(2);

        assertThat(reloads).containsExactly("refused", "one", "two", "plain");
    }

    @Test
    void onlyARefusedFileIsTriedAgain() throws Exception {
        poll(ConfigWatch.POLLS_PER_RETRY);
        Files.delete(file);
        poll(2 + ConfigWatch.POLLS_PER_RETRY);

        assertThat(reloads).containsExactly("refused", "retried");
    }

    private void mount(String url) throws IOException {
        Path version = Files.createDirectory(folder.resolve(".." + url));
        Files.writeString(version.resolve("rowpost.yaml"), "source: {url: " + url + "}");
        Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), version.getFileName());
        Files.move(link, folder.resolve("..data"), ATOMIC_MOVE);
    }

    private void poll(int times) throws InterruptedException {
        for (int i = 0; i < times; i++) {
            watch.poll();
        }
    }
}
