package dev.rowpost.tools.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Follows a file of JSON Lines, Rowpost's or Debezium's, and notes when each row's id first appears in a whole line. */
final class Tail extends Arrivals {
    /** What comes before a row's id in either's JSON. */
    static final String MARK = "\"after\":{\"id\":";

    private final Path file;

    Tail(Bench bench) throws IOException {
        file = Files.createFile(bench.scratch().path("events.jsonl"));
        start();
    }

    Path file() {
        return file;
    }

    @Override
    void follow() {
        byte[] buffer = new byte[256 * 1024];
        int held = 0;
        try (InputStream in = Files.newInputStream(file)) {
            while (!isClosed()) {
                int read = in.read(buffer, held, buffer.length - held);
                if (read <= 0) {
                    Wait.nanos(400_000);
                    continue;
                }
                String text = new String(buffer, 0, held + read, ISO_8859_1);
                int whole = text.lastIndexOf('\n') + 1;
                long now = System.nanoTime();
                note(ids(text, whole), now);
                held = text.length() - whole;
                System.arraycopy(buffer, whole, buffer, 0, held);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static IntStream ids(String text, int end) {
        IntStream.Builder ids = IntStream.builder();
        for (int at = text.indexOf(MARK); at >= 0 && at < end; at = text.indexOf(MARK, text.indexOf('\n', at))) {
            ids.add(Integer.parseInt(text, at + MARK.length(), text.indexOf(',', at), 10));
        }
        return ids.build();
    }

    @Override
    public void close() throws IOException {
        super.close();
        Files.delete(file);
    }
}
