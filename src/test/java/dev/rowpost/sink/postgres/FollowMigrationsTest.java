package dev.rowpost.sink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * With {@code create_tables} and nobody acting, the copy ends equal after each case of {@code migrations.sql}.
 * Each case runs on one kind of target. {@code -Dcase=REGEX} picks cases by their names, and runs them on both.
 */
class FollowMigrationsTest extends Migrations {
    static Stream<Arguments> cases() throws IOException {
        List<Arguments> cases = new ArrayList<>();
        try (InputStream in = FollowMigrationsTest.class.getResourceAsStream("migrations.sql")) {
            Stream.of(new String(in.readAllBytes(), UTF_8).split("(?m)^-- case: "))
                    .skip(1)
                    .forEach(text -> {
                        String name = text.lines().findFirst().orElseThrow();
                        List<String> parts = List.of(
                                text.substring(name.length()).split("(?m)^-- (rows|migration|true of a dump)$"));
                        String picked = System.getProperty("case");
                        if (picked == null) {
                            boolean byDump = parts.size() > 3 || cases.size() % 2 == 0;
                            cases.add(Arguments.of(Named.of(name, parts), byDump ? Made.BY_DUMP : Made.BY_ROWPOST));
                        } else if (name.matches(picked)) {
                            Stream.of(Made.values())
                                    .forEach(made -> cases.add(Arguments.of(Named.of(name, parts), made)));
                        }
                    });
        }
        return cases.stream();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void theCopyEndsEqual(List<String> parts, Made made) {
        start(made, true, parts.get(0), parts.get(1));
        migrate(parts.get(2).strip());
        settle();

        assertEqual();
        if (made == Made.BY_DUMP && parts.size() > 3) {
            assertThat(copy.lines(parts.get(3))).containsExactly("t");
        }
    }
}
