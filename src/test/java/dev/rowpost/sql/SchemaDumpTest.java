package dev.rowpost.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Keeps {@code db/schema.sql} fresh. It comes from the catalog, so that every server version gives the same text. */
class SchemaDumpTest {
    private static final Path DUMP = Path.of("db/schema.sql");
    private static final String HEADER = """
            -- The schema after all migrations, with one queue. It is for reading; function and view bodies are in their own files.
            -- To write it anew: mvn test -Dtest=SchemaDumpTest -Drowpost.dump
            """;
    private static final String RELATIONS = """
            SELECT format(E'\\n%sCREATE %s %s (\\n    %s\\n)%s;%s', '-- ' || obj_description(r.oid, 'pg_class') || E'\\n',
                CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END, r.oid::regclass,
                array_to_string(ARRAY(
                    SELECT concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN 'NOT NULL' END,
                        'DEFAULT ' || pg_get_expr(adbin, adrelid), CASE attidentity WHEN 'a' THEN 'GENERATED ALWAYS AS IDENTITY' END)
                    FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
                    WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum
                ) || ARRAY(
                    SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = r.oid AND contype <> 'n' ORDER BY conname
                ), E',\\n    '), ' PARTITION BY ' || pg_get_partkeydef(r.oid), (
                    SELECT string_agg(E'\\n' || pg_get_indexdef(indexrelid) || ';', '' ORDER BY indexrelid)
                    FROM pg_index WHERE indrelid = r.oid AND NOT indisunique))
            FROM pg_class r
            WHERE relnamespace = 'rowpost'::regnamespace AND relkind IN ('r', 'p', 'v') AND relname NOT LIKE '%history'
                AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = r.oid) OR r.oid = 'rowpost._history'::regclass
            ORDER BY relkind = 'v', relname
            """;
    private static final String FUNCTIONS = """
            SELECT format(E'\\n-- %s\\nCREATE FUNCTION rowpost.%s(%s) RETURNS %s;', obj_description(oid, 'pg_proc'), proname,
                pg_get_function_arguments(oid), pg_get_function_result(oid))
            FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace AND proname !~ '^_' ORDER BY proname, pronargs
            """;

    @AutoClose
    private final Scene scene = new Scene();

    @Test
    void theDumpIsFresh() throws IOException {
        String dump = HEADER + String.join("\n", scene.db.lines(RELATIONS)) + "\n"
                + String.join("\n", scene.db.lines(FUNCTIONS)) + "\n";
        if (System.getProperty("rowpost.dump") != null) {
            Files.writeString(DUMP, dump);
        }

        assertThat(DUMP)
                .content(UTF_8)
                .as("Its first lines say how to write it anew")
                .isEqualToNormalizingNewlines(dump);
    }

    /** SQL can't share a list of SET clauses. A function that lacked one would print some values unlike the others. */
    @Test
    void everyFunctionThatPrintsRowsHasTheSameSettings() {
        scene.run("CREATE TABLE t (id int PRIMARY KEY)", "SELECT rowpost.capture('q', 't')");

        assertThat(scene.db.lines("""
        SELECT DISTINCT ARRAY(
            SELECT setting FROM unnest(proconfig) setting
            WHERE setting ~ '^(TimeZone|DateStyle|IntervalStyle|extra_float_digits|bytea_output|lc_monetary)=' ORDER BY 1)
        FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace AND proconfig::text ~ 'TimeZone|bytea_output'
            AND proname <> '_time_zone_name' -- It prints no row.
        """)).hasSize(1);
    }

    @Test
    void everythingPublicHasAComment() {
        assertThat(scene.db.lines("""
                        SELECT proname FROM pg_proc
                        WHERE pronamespace = 'rowpost'::regnamespace AND proname !~ '^_' AND obj_description(oid, 'pg_proc') IS NULL
                        UNION ALL
                        SELECT relname FROM pg_class
                        WHERE relnamespace = 'rowpost'::regnamespace AND relkind = 'v' AND relname !~ '^_'
                            AND obj_description(oid, 'pg_class') IS NULL
                        """)).isEmpty();
    }
}
