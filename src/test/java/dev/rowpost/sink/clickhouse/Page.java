package dev.rowpost.sink.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The statements in the sink's page. */
final class Page {
    private Page() {}

    /** Those of the one block that has this text. */
    static List<String> sql(String text) {
        try {
            List<String> blocks = Pattern.compile("(?s)```sql\n(.*?)```")
                    .matcher(Files.readString(Path.of("docs/sinks/clickhouse.md")))
                    .results()
                    .map(block -> block.group(1))
                    .filter(block -> block.contains(text))
                    .toList();
            assertThat(blocks).hasSize(1);
            return List.of(blocks.get(0).split(";\\s*"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
