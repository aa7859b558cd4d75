package dev.rowpost.values;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EncodingsTest {
    @ParameterizedTest
    @CsvSource({"EUC_JP, 表示ｶﾅ丂, 唖, 亜", "LATIN1, Ærøÿ, éé, abc"}) // The names sort otherwise in UTF-8.
    void textArrivesAsUtf8(String encoding, String text, String first, String second, @TempDir Path folder)
            throws Exception {
        try (Feed feed = Feed.inEncoding(folder, encoding)) {
            feed.table("id text PRIMARY KEY, %s text[], %s jsonb".formatted(first, second));
            feed.source.run("INSERT INTO t VALUES (?, ARRAY[?], to_jsonb(?::text))", text, text, text);
            feed.source.run("UPDATE t SET %s = NULL, %s = '1'".formatted(first, second));
            feed.source.run("INSERT INTO t VALUES ('a', ARRAY[?])", text);
            feed.deliver().assertCopyHas("SELECT id, %s, %s FROM t ORDER BY length(id)".formatted(first, second));

            String row = "{'id':'%1$s','%2$s':['%1$s'],'%3$s':'%1$s'}".formatted(text, first, second);
            assertThat(feed.changes())
                    .startsWith(
                            "'c','key':{'id':'%s'},'before':null,'after':%s".formatted(text, row),
                            "'u','key':{'id':'%1$s'},'before':%2$s,'after':{'id':'%1$s','%3$s':null,'%4$s':1}"
                                    .formatted(text, row, first, second));
        }
    }

    @ParameterizedTest
    @CsvSource({"EUC_JP, \\xf5\\xa1", "SQL_ASCII, \\xe9"})
    void aCharacterThatUnicodeLacksFailsItsEventAlone(String encoding, String bytes, @TempDir Path folder)
            throws Exception {
        try (Feed feed = Feed.inEncoding(folder, encoding)) {
            feed.table("id int PRIMARY KEY, v text");
            feed.source.run("INSERT INTO t VALUES (1, 'a'), (2, E'" + bytes + "'), (3, 'c')");
            feed.deliver().assertCopyHas("SELECT * FROM t WHERE id <> 2 ORDER BY id");
            assertThat(feed.lines("plain")).hasSize(2);
            assertThat(feed.undelivered())
                    .hasSize(3)
                    .allMatch(event -> event.matches(".*failed.*can't be converted.*UTF-8"));

            feed.source.run("UPDATE t SET v = 'mended' WHERE id = 2").run("SELECT rowpost.backfill('copy')");
            feed.deliver().assertCopyIsExact();
        }
    }
}
