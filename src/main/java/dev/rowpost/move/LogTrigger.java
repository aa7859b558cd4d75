package dev.rowpost.move;

import dev.rowpost.api.Column;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The SQL of the trigger that logs every write to one copy, whoever makes it. It logs the row's key, or for a table with no key
 * how the sum of the rows' hashes changes.
 *
 * @param columns the copy's key, or all its captured columns if the table has no key
 */
record LogTrigger(int capture, CatalogTable copy, List<CatalogColumn> columns, boolean hasKey) {
    static final String TRIGGER_PREFIX = "!rowpost_cutover_";
    static final String FUNCTION_PREFIX = "cutover_log_";

    private static final String INTEGER = "smallint|integer|bigint";
    private static final String TEXT = "text|character varying(\\(\\d+\\))?";

    // A write must not fail after DDL on its table. The table's version shows the DDL, so nothing need be logged.
    private static final String BODY = """
            DECLARE
                old_texts text[];
                new_texts text[];
            BEGIN
                IF %s THEN
                    RETURN NULL;
                END IF;
                BEGIN
                    IF TG_OP <> 'INSERT' THEN
                        old_texts := %s;
                    END IF;
                    IF TG_OP <> 'DELETE' THEN
                        new_texts := %s;
                    END IF;
                EXCEPTION WHEN undefined_column OR datatype_mismatch THEN
                    RETURN NULL;
                END;
                %s
                RETURN NULL;
            END""";
    private static final String LOG_KEYS = """
            INSERT INTO %1$s (capture, key) VALUES (%2$s, coalesce(new_texts, old_texts));
                IF old_texts <> new_texts THEN
                    INSERT INTO %1$s (capture, key) VALUES (%2$s, old_texts);
                END IF;""";
    private static final String LOG_SUM =
            "INSERT INTO %s (capture, change) VALUES (%s, coalesce(%s, 0) - coalesce(%s, 0));";
    private static final String FUNCTION = """
            CREATE FUNCTION %1$s RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
            SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
            SET bytea_output = 'hex' SET lc_monetary = 'C' AS %2$s;
            REVOKE ALL ON FUNCTION %1$s FROM PUBLIC""";

    /** Empty if such a log would prove nothing: the columns' texts may differ from the source's, or two rows may share a key. */
    static Optional<LogTrigger> of(int capture, Table table, CatalogTable copy) {
        boolean hasKey = !table.key().isEmpty();
        List<String> names = hasKey
                ? table.key()
                : table.columns().stream().map(Column::name).toList();
        List<CatalogColumn> columns = names.stream()
                .flatMap(name -> copy.column(name).stream())
                .filter(column -> table.columns().stream().anyMatch(original -> hasSameTexts(original, column)))
                .toList();
        return columns.size() == names.size()
                        && (!hasKey || copy.uniqueOver(names).isPresent())
                ? Optional.of(new LogTrigger(capture, copy, columns, hasKey))
                : Optional.empty();
    }

    private static boolean hasSameTexts(Column original, CatalogColumn copy) {
        return original.name().equals(copy.name())
                && copy.fill() != CatalogColumn.Fill.VIRTUAL
                && (copy.type().equals(original.sqlType())
                        || copy.type().equals(original.baseSqlType())
                        || (copy.base().matches(INTEGER)
                                && original.baseSqlType().matches(INTEGER))
                        || (copy.base().matches(TEXT) && original.baseSqlType().matches(TEXT)));
    }

    static String function(int capture) {
        return TargetLog.SCHEMA + "." + FUNCTION_PREFIX + capture + "()";
    }

    String createFunction() {
        String log = hasKey
                ? LOG_KEYS.formatted(TargetLog.TABLE, capture)
                : LOG_SUM.formatted(TargetLog.TABLE, capture, hash("new_texts"), hash("old_texts"));
        return FUNCTION.formatted(
                function(capture), Quote.literal(BODY.formatted(TargetLock.IS_FREE, texts("OLD"), texts("NEW"), log)));
    }

    /** Takes the copy or one of its partitions, as SQL. The statement waits for the transactions that have written to it. */
    String createTrigger(String table) {
        return """
                CREATE TRIGGER %1$s AFTER INSERT OR UPDATE OR DELETE ON %2$s FOR EACH ROW EXECUTE FUNCTION %3$s;
                ALTER TABLE ONLY %2$s ENABLE ALWAYS TRIGGER %1$s""".formatted(Quote.name(TRIGGER_PREFIX + capture), table, function(capture));
    }

    /** The query for the sum of the copy's rows. In the same snapshot it empties their log, whose writes the sum includes. */
    String rowSum() {
        return "WITH counted AS (DELETE FROM %s WHERE capture = %s) SELECT coalesce(sum(%s), 0) FROM %s%s t"
                .formatted(
                        TargetLog.TABLE,
                        capture,
                        hash(texts("t")),
                        copy.partitionKey().isEmpty() ? "ONLY " : "",
                        copy.sql());
    }

    private String texts(String row) {
        return columns.stream()
                .map(column -> column.textOf(row))
                .collect(Collectors.joining(", ", "ARRAY[", "]::text[]"));
    }

    /** The source's side is {@code rowpost._row_hash_sql}. */
    private static String hash(String texts) {
        return "hashtextextended((%s)::text COLLATE \"C\", pg_char_to_encoding(getdatabaseencoding()))::numeric"
                .formatted(texts);
    }
}
