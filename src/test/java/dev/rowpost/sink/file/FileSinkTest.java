package dev.rowpost.sink.file;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Op;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.Programs;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.tools.Child;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class FileSinkTest {
    private static final TestEvents NOTES = TestEvents.table("public", "notes", "id bigint", "body text", "data json");

    private final Path file;

    FileSinkTest(@TempDir Path folder) {
        file = folder.resolve("events.jsonl");
    }

    @Test
    void appendsEachEventAsOneLineInOrder() throws Exception {
        Event first = NOTES.insert(1, "two\nlines, 日本語", "{\n\"a\": 1}");
        Event second = NOTES.delete(1);
        Event third = TestEvents.emitted("paid", "7", "{}");
        send(first, second);
        send(third);

        assertThat(Files.readString(file)).isEqualTo(first.json() + "\n" + second.json() + "\n" + third.json() + "\n");
        assertThat(Files.readAllLines(file)).hasSize(3);
    }

    @Test
    void removesALastLineThatACrashToreAnywhere() throws Exception {
        Event kept = NOTES.insert(1, "kept");
        Event torn = NOTES.insert(2, "torn 日本語");
        byte[] line = torn.json().getBytes(StandardCharsets.UTF_8);
        for (int length = 1; length < line.length; length++) {
            Files.writeString(file, kept.json() + "\n");
            Files.write(file, Arrays.copyOf(line, length), APPEND);
            send(torn);
            assertThat(Files.readAllLines(file)).as("torn at %d", length).containsExactly(kept.json(), torn.json());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"id\":\"1-"})
    void removesTheZerosThatAPowerCutLeft(String start) throws Exception {
        Files.writeString(file, start + "\0".repeat(200_000));
        Event event = NOTES.insert(1);
        send(event);
        assertThat(Files.readAllLines(file)).containsExactly(event.json());
    }

    @ParameterizedTest
    @ValueSource(strings = {"someone's own text", "{\"id\":\"1-1\",\"seq\":1}"})
    void keepsALastLineThatOnlyLacksItsBreak(String last) throws Exception {
        Files.writeString(file, last);
        Event event = NOTES.insert(1);
        send(event);
        assertThat(Files.readAllLines(file)).containsExactly(last, event.json());
    }

    @Test
    void followsRotationByRenameAndByTruncation() throws Exception {
        Path old = file.resolveSibling("events.1");
        try (Sink sink = sink(file)) {
            batch(1, 1).sendTo(sink);
            Files.move(file, old);
            batch(2, 2).sendTo(sink);
            assertThat(seqs(old)).containsExactly(1L);
            assertThat(seqs(file)).containsExactly(2L);

            Files.write(file, new byte[0]);
            batch(3, 3).sendTo(sink);
            assertThat(seqs(file)).containsExactly(3L);
        }
    }

    @Test
    void streamsAValueLargerThanItsBuffer() throws Exception {
        Event large = NOTES.insert(2, "é\n".repeat(5_000_000));
        send(NOTES.insert(1), large, NOTES.insert(3));
        List<String> lines = Files.readAllLines(file);
        assertThat(lines).hasSize(3);
        assertThat(lines.get(1).equals(large.json())).isTrue();
    }

    @Test
    void stopsAtAnEventThatHasNoJsonForm() throws Exception {
        Event good = NOTES.insert(1);
        ScriptedBatch batch =
                ScriptedBatch.of(good, NOTES.insert(2, "", "[".repeat(200_000) + "]".repeat(200_000)), NOTES.update(2));
        try (Sink sink = sink(file)) {
            assertThatThrownBy(() -> sink.deliver(batch)).isInstanceOf(EventRejectedException.class);
        }
        assertThat(batch.kinds()).containsExactly("DELIVERED", "UNANSWERED", "UNANSWERED");
        assertThat(Files.readAllLines(file)).containsExactly(good.json());
    }

    @Test
    void aMissingFolderIsAnOutageThatEndsWhenItIsMade() throws Exception {
        Path inner = file.resolveSibling("later").resolve("events.jsonl");
        try (Sink sink = sink(inner)) {
            assertThatThrownBy(() -> sink.check(List.of())).hasMessageContaining("its folder doesn't exist");
            assertThatThrownBy(() -> sink.deliver(batch(1, 1))).isInstanceOf(SinkUnavailableException.class);

            Files.createDirectory(file.resolveSibling("later"));
            sink.check(List.of());
            assertThat(inner).doesNotExist();
            batch(1, 1).sendTo(sink).assertDelivered();
        }
    }

    @Test
    void refusesPathsThatCannotWork() throws Exception {
        assertThatThrownBy(() -> sink("~/events.jsonl"))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("${HOME}");
        assertThatThrownBy(() -> sink("a\0b")).isInstanceOf(ConfigurationException.class);
        try (Sink sink = sink(Files.createDirectory(file))) {
            assertThatThrownBy(() -> sink.check(List.of())).hasMessageContaining("not a regular file");
        }
    }

    @Test
    void aFullDiskLeavesOnlyWhatWasAnsweredFor() throws Exception {
        Process writer = writer("ulimit -f 100", file.toString(), 1, 100_000);
        String answered = new String(writer.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(answered).contains("can't write to " + file);
        assertThat(seqs(file)).isNotEmpty();
        assertThat(answered).contains("answered " + seqs(file).size() + ";");
        assertThat(Files.readString(file)).endsWith("\n");
    }

    @Test
    void processesAndThreadsShareAFileWithoutMixingLines() throws Exception {
        Process other = writer("true", file.toString(), 1, 5000);
        List<Long> ours = new ArrayList<>();
        try (Sink one = sink(file);
                Sink two = sink(file)) {
            for (long from = 10_000; other.isAlive(); from += 4) {
                long start = from;
                LongStream.range(0, 4).parallel().forEach(i -> {
                    try {
                        batch(start + i, start + i)
                                .sendTo(i % 2 == 0 ? one : two)
                                .assertDelivered();
                    } catch (Exception e) {
                        throw new AssertionError(e);
                    }
                });
                LongStream.range(from, from + 4).forEach(ours::add);
            }
        }
        LongStream.rangeClosed(1, 5000).forEach(ours::add);
        assertThat(seqs(file).stream().sorted())
                .isEqualTo(ours.stream().sorted().toList());
    }

    @Test
    void standardOutputGetsTheLinesAndAClosedPipeIsAnOutage() throws Exception {
        Process writer = writer("true", "-", 1, 1_000_000);
        try (var lines = writer.inputReader(StandardCharsets.UTF_8)) {
            assertThat(lines.readLine()).isEqualTo(batch(1, 1).events().get(0).json());
        }
        assertThat(new String(writer.getErrorStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains("its reader has gone");
    }

    /** Writes the events from one seq to another, 50 at a time, and says how many it answered for. */
    static final class Writer {
        private Writer() {}

        public static void main(String[] arguments) throws Exception {
            long answered = 0;
            try (Sink sink = sink(arguments[0])) {
                for (long from = Long.parseLong(arguments[1]); from <= Long.parseLong(arguments[2]); from += 50) {
                    batch(from, from + 49).sendTo(sink);
                    answered += 50;
                }
            } catch (SinkUnavailableException e) {
                System.err.println("answered " + answered + "; " + e.getMessage());
            }
        }
    }

    private static Process writer(String limit, String path, long from, long to) throws IOException {
        return new ProcessBuilder(
                        Programs.require("sh"),
                        "-c",
                        limit + "; exec \"$@\"",
                        "sh",
                        Child.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Writer.class.getName(),
                        path,
                        Long.toString(from),
                        Long.toString(to))
                .start();
    }

    private void send(Event... events) throws Exception {
        try (Sink sink = sink(file)) {
            ScriptedBatch.of(events).sendTo(sink).assertDelivered();
        }
    }

    private static Sink sink(Object path) {
        return new FileSinkProvider().create(new Options("sink", Map.of("path", path)));
    }

    private static ScriptedBatch batch(long from, long to) {
        return new ScriptedBatch(LongStream.rangeClosed(from, to)
                .mapToObj(seq -> NOTES.event(seq, Op.INSERT, seq, "note"))
                .toList());
    }

    private static List<Long> seqs(Path path) throws IOException {
        return Files.readAllLines(path).stream()
                .map(line -> JsonMapper.shared().readTree(line).path("seq").asLong())
                .toList();
    }
}
