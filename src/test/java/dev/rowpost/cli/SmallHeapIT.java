package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.tools.Jar;
import dev.rowpost.tools.Scratch;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The jar in 256 MB, with more events than that in its queues. */
class SmallHeapIT {
    @AutoClose
    private final Shop shop = new Shop();

    @AutoClose
    private final Scratch scratch = new Scratch();

    @Test
    void eightQueuesOfLargeEventsAreAllDelivered() {
        int events = Integer.getInteger("rowpost.large.events", 2);
        shop.db
                .run("CREATE TABLE large (id int PRIMARY KEY, body text)")
                .run(
                        "SELECT rowpost.create_queue('q' || g), rowpost.capture('q' || g, 'large') FROM generate_series(1, 8) g")
                .run("INSERT INTO large SELECT g, repeat('x', 20000000) FROM generate_series(1, ?) g", events);
        shop.configure(IntStream.rangeClosed(1, 8)
                .mapToObj(queue ->
                        "  q" + queue + ": {sink: {type: file, path: '" + scratch.path("large.jsonl") + "'}}\n")
                .collect(Collectors.joining("", "queues:\n", "")));

        new Jar(scratch, List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError")).time(shop.config, "run", "--until-idle");

        assertThat(shop.statuses()).containsExactly("processed|" + 8 * events);
    }
}
