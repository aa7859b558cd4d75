package dev.rowpost.fuzz;

import dev.rowpost.tools.Session;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes migrations from the templates in {@code migration-steps.sql}, for the objects that the database has now. A
 * placeholder has one value in a migration. Its columns and partitions are those of the migration's one table.
 */
final class MigrationScript {
    record Migration(String name, List<String> lines) {}

    private static final List<Migration> TEMPLATES = Stream.of(
                    DdlScript.read("migration-steps.sql").split("\n\n"))
            .skip(1)
            .map(block -> block.lines().toList())
            .map(lines -> new Migration(lines.get(0).substring("-- ".length()), lines.subList(1, lines.size())))
            .filter(template -> template.name().matches(System.getProperty("fuzz.migrations", ".*")))
            .toList();
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");
    private static final Pattern TABLE = Pattern.compile("\\{(table|plain|unviewed|added|parent)}");

    /** If a table with a secret is both swapped and renamed between two of the workers' looks, a person must say what it is. */
    private static final String HAS_NO_UNSEEN_SECRET = """
            NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname LIKE 'secret%'
                AND attname NOT IN (SELECT unnest(except_columns) FROM rowpost._capture WHERE source = c.oid))""";

    private static final Map<String, String> TABLE_CONDITIONS = Map.of(
            "table", "true",
            "plain", "relkind = 'r'",
            "unviewed",
                    "relkind = 'r' AND NOT EXISTS (SELECT FROM pg_depend WHERE refobjid = c.oid AND classid = 'pg_rewrite'::regclass)",
            "added", "obj_description(c.oid, 'pg_class') ~ '^\\w+[.]\\w*n\\d+'",
            "parent", "relkind = 'p'");

    private final Dice dice;
    private final Session session;
    private final int unit;
    private final Deque<Migration> unused = new ArrayDeque<>();
    private final Map<String, String> values = new HashMap<>();
    private String table = "";
    private int names;

    MigrationScript(Dice dice, Session session, int unit) {
        this.dice = dice;
        this.session = session;
        this.unit = unit;
    }

    /** No template comes again before all have had their turn. */
    Migration next() {
        while (true) {
            if (unused.isEmpty()) {
                unused.addAll(dice.shuffled(TEMPLATES));
            }
            Migration template = unused.remove();
            Optional<Migration> migration = tablesFor(template).stream()
                    .flatMap(candidate -> fill(template, candidate).stream())
                    .findFirst();
            if (migration.isPresent()) {
                return migration.get();
            }
        }
    }

    private List<String> tablesFor(Migration template) {
        Matcher kind = TABLE.matcher(String.join("\n", template.lines()));
        return !kind.find()
                ? List.of("")
                : dice.shuffled(
                        session.lines("""
                        SELECT c.oid::regclass::text COLLATE "C" FROM pg_class c
                        WHERE relkind IN ('r', 'p') AND c.oid >= 16384 AND relnamespace <> 'rowpost'::regnamespace
                            AND obj_description(c.oid, 'pg_class') IS NOT NULL AND %s AND %s ORDER BY 1""".formatted(TABLE_CONDITIONS.get(kind.group(1)), HAS_NO_UNSEEN_SECRET)));
    }

    /** Empty if the table lacks what the template needs. */
    private Optional<Migration> fill(Migration template, String candidate) {
        table = candidate;
        values.clear();
        try {
            return Optional.of(new Migration(
                    template.name(),
                    template.lines().stream()
                            .map(line -> PLACEHOLDER
                                    .matcher(line)
                                    .replaceAll(found -> Matcher.quoteReplacement(value(found.group(1)))))
                            .toList()));
        } catch (NoSuchElementException e) {
            return Optional.empty();
        }
    }

    private String value(String placeholder) {
        if (!values.containsKey(placeholder)) {
            values.put(placeholder, choose(placeholder));
        }
        return values.get(placeholder);
    }

    private String choose(String placeholder) {
        if (placeholder.contains("|")) {
            return dice.pick(placeholder.split("\\|", -1));
        }
        return switch (placeholder) {
            case "table", "plain", "unviewed", "added", "parent" -> table;
            case "schema" -> table.substring(0, table.indexOf('.'));
            case "bare" -> table.substring(table.indexOf('.') + 1);
            case "names" -> pick("obj_description(t, 'pg_class')", "");
            case "key" -> pick("test.key(t)", "");
            case "index" -> pick("relname", ", pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = t");
            case "column" -> column("true");
            case "required_column" -> column("attnotnull");
            case "integer_column" -> column("atttypid IN ('int2'::regtype, 'int4'::regtype)");
            case "numeric_column" -> column("atttypid = 'numeric'::regtype AND atttypmod > 0");
            case "varchar_column" -> column("atttypid = 'varchar'::regtype");
            case "text_column" -> column("atttypid = 'text'::regtype");
            case "secret_column" -> pick("attname", ", pg_attribute WHERE attrelid = t AND attname LIKE 'secret%'");
            case "partition" -> partition("true");
            // One that came and went unseen may look like a copy of a table with a secret, and a person must then
            // decide.
            case "known_partition" ->
                partition(
                        "(SELECT bool_or(observed -> 'members' -> inhrelid::text IS NOT NULL) FROM rowpost._capture)");
            case "partition_bounds" ->
                session.text(
                        "SELECT pg_get_expr(relpartbound, oid) FROM pg_class WHERE oid = ?::regclass",
                        value("partition"));
            case "free_slot" -> pick("slot", """
                    , generate_series(5, 8) slot WHERE NOT EXISTS (
                        SELECT FROM pg_inherits JOIN pg_class ON oid = inhrelid
                        WHERE inhparent = t AND strpos(translate(pg_get_expr(relpartbound, oid), '''', ''), test.bounds(slot)) > 0)""");
            case "free_bounds" -> session.text("SELECT test.bounds(" + value("free_slot") + ")");
            case "mood" -> dice.pick(session.lines("SELECT unnest(enum_range(NULL::lib.mood))"));
            case "author_query" ->
                session.text("SELECT regexp_replace(rtrim(pg_get_viewdef('docs.author'), ';'), '\\s+', ' ', 'g')");
            case "name" -> "n" + ++names;
            case "number" -> String.valueOf(dice.between(1, 900));
            case "unit" -> String.valueOf(unit);
            default -> throw new IllegalArgumentException(placeholder);
        };
    }

    private String partition(String condition) {
        return pick("inhrelid::regclass", """
                , pg_inherits JOIN pg_class ON oid = inhrelid
                WHERE inhparent = t AND pg_get_expr(relpartbound, oid) !~ 'FROM \\(''?0' AND\s""" + condition);
    }

    private String column(String condition) {
        return pick("attname", """
                , pg_attribute WHERE attrelid = t AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
                    AND attname <> test.key(t) AND attname NOT LIKE 'secret%' AND\s""" + condition);
    }

    /** One of the values of a query in which {@code t} is the migration's table. */
    private String pick(String value, String from) {
        List<String> found = session.lines(
                "SELECT (" + value + ")::text COLLATE \"C\" FROM CAST(? AS regclass) t" + from + " ORDER BY 1", table);
        if (found.isEmpty()) {
            throw new NoSuchElementException();
        }
        return dice.pick(found);
    }
}
