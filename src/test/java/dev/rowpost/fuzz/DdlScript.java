package dev.rowpost.fuzz;

import dev.rowpost.tools.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes random statements from the templates in {@code ddl-steps.sql}, for the objects that the database has now. */
final class DdlScript {
    static final String START = read("ddl-start.sql");

    private static final List<String> TEMPLATES = read("ddl-steps.sql")
            .lines()
            .filter(line -> !line.isBlank() && !line.startsWith("--"))
            .toList();
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

    private final Dice dice;
    private final Session session;
    private final List<String> roles;

    /** The relation that was picked last. Columns, indexes, constraints and triggers are picked from its own. */
    private String relation = "missing";

    DdlScript(Dice dice, Session session, List<String> roles) {
        this.dice = dice;
        this.session = session;
        this.roles = roles;
    }

    String next() {
        return PLACEHOLDER
                .matcher(dice.pick(TEMPLATES))
                .replaceAll(found -> Matcher.quoteReplacement(fill(found.group(1))));
    }

    private String fill(String placeholder) {
        return switch (placeholder) {
            case "relation" -> relation("relkind IN ('r', 'p', 'v')");
            case "table" -> relation("relkind IN ('r', 'p')");
            case "view" -> relation("relkind = 'v'");
            case "parent" -> relation("relkind = 'p'");
            case "partition" -> relation("relispartition AND relkind IN ('r', 'p', 'f')");
            case "same" -> relation;
            case "bare" -> relation.substring(relation.indexOf('.') + 1);
            case "column" -> part("attname FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped AND attrelid");
            case "index" -> part("relname FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid");
            case "constraint" -> part("conname FROM pg_constraint WHERE contype <> 'n' AND conrelid");
            case "trigger" -> part("tgname FROM pg_trigger WHERE NOT tgisinternal AND tgrelid");
            case "trigger_function" -> "rowpost._capture_" + dice.between(1, 8);
            case "new" -> fill("schema") + "." + fill("name");
            case "schema" -> dice.pick("app", "app", "\"Odd one\"", "other");
            case "name" -> dice.pick("t1", "t2", "t3", "\"T'4\"", "t5", "t6", "p1", "p2", "v1", "v2", "v3", "\"%s\"");
            case "field" -> dice.pick("id", "n", "note", "extra", "\"Odd, name\"");
            case "type" -> dice.pick("int", "text", "json", "int[]", fill("own_type"), fill("own_type"));
            case "own_type" -> dice.pick("app.mood", "app.pair", "app.small");
            case "role" -> dice.pick(roles);
            case "queue" -> dice.pick("'q'", "'r'");
            case "number" -> String.valueOf(dice.between(3, 250));
            default -> throw new IllegalArgumentException(placeholder);
        };
    }

    private String relation(String condition) {
        relation = pick(session.lines("""
                SELECT r.oid::regclass::text COLLATE "C" FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace
                WHERE nspname IN ('app', 'Odd one', 'other') AND %s ORDER BY 1""".formatted(condition)));
        return relation;
    }

    private String part(String query) {
        return '"' + pick(session.lines("SELECT " + query + " = to_regclass(?) ORDER BY 1", relation)) + '"';
    }

    private String pick(List<String> names) {
        return names.isEmpty() ? "missing" : dice.pick(names);
    }

    static String read(String name) {
        try (InputStream in = Objects.requireNonNull(DdlScript.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
