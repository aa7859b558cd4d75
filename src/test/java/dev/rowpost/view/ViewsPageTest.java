package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ViewsPageTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE language (language_id int PRIMARY KEY, name text);
            CREATE TABLE film (film_id int PRIMARY KEY, title text, language_id int REFERENCES language, sequel_of int REFERENCES film);
            CREATE TABLE actor (actor_id int PRIMARY KEY, last_name text);
            CREATE TABLE film_actor (film_id int REFERENCES film, actor_id int REFERENCES actor);
            INSERT INTO language VALUES (1, 'English');
            INSERT INTO film VALUES (1, 'One', 1, NULL), (2, 'Two', 1, 1)""");

    @Test
    void theExamplesRunAndGiveTheLinksThatThePageShows() throws IOException {
        String page = Files.readString(Path.of("docs/views.md"));
        examples().forEach(db::run);
        assertThat(db.lines("SELECT query FROM rowpost.links WHERE derived"))
                .hasSize(4)
                .allMatch(page::contains);

        db.run("UPDATE film SET title = 'Uno' WHERE film_id = 1");
        MemorySink sink = MemorySink.stream();
        Workers.open(db, "search", sink).drain();
        assertThat(sink.lines()).contains("u 2 Uno", "u 1 Uno English null", "r 2 Two English null");
    }

    @Test
    void theChangelogSwitchesOnAlwaysForViewsAndChangesNothingElse() throws IOException {
        db.run("""
                ALTER TABLE film RENAME TO "Film";
                CREATE VIEW "Doc" AS SELECT film_id, name FROM "Film" JOIN language USING (language_id);
                SELECT rowpost.create_queue('q'), rowpost.capture('q', 'actor', always => false);
                SELECT rowpost.capture_view('q', '"Doc"', '{film_id}', jsonb_build_object('"Film"', 'SELECT film_id FROM changed'),
                    always => false, time_zone => 'Asia/Tokyo')""");
        List<String> links = db.lines("TABLE rowpost.links ORDER BY base_table");

        db.run(Pattern.compile("(?s)WITH names AS .*?;")
                .matcher(Files.readString(Path.of("CHANGELOG.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group());

        assertThat(db.lines("SELECT source, always, enabled FROM rowpost.captures"))
                .containsExactlyInAnyOrder("public.Doc|t|t", "public.actor|f|t");
        assertThat(db.lines("TABLE rowpost.links ORDER BY base_table")).isEqualTo(links);
        assertThat(db.problems()).isEmpty();
    }

    private static List<String> examples() throws IOException {
        return Pattern.compile("(?s)```sql\n(.*?)```")
                .matcher(Files.readString(Path.of("docs/views.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
