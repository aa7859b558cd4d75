package dev.rowpost.move;

import dev.rowpost.api.Column;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds the data that the queue doesn't carry. It isn't lost if the target has got the same in another way. */
final class Losses {
    private static final String DIGEST =
            "SELECT count(*) || ' ' || coalesce(sum(('x' || left(md5(convert_to(ROW(%s)::text, 'UTF8')), 15))::bit(60)::int8), 0) FROM %s t";
    // The table is one that capture takes, and this role owns it and has admin access.
    private static final String MAY_CAPTURE = """
            SELECT FROM pg_class c, pg_proc p
            WHERE c.oid = ?::int8::oid AND relkind IN ('r', 'p') AND relnamespace <> pronamespace AND pg_has_role(relowner, 'USAGE')
                AND has_table_privilege(c.oid, 'SELECT') AND has_table_privilege(c.oid, 'TRIGGER')
                AND (pronamespace, proname) = ('rowpost'::regnamespace, 'capture') AND has_function_privilege(p.oid, 'EXECUTE')""";
    private static final String STORED = """
            SELECT t::oid, ARRAY(
                SELECT attname::text FROM pg_attribute WHERE attrelid = t AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum)
            FROM unnest(?::text[]::regclass[]) WITH ORDINALITY given (t, place) ORDER BY place""";
    private static final String NO_ROWS = "0 0";

    /** A table of the source, with its columns that aren't generated. */
    private record Stored(long oid, List<String> columns) {}

    private final Databases databases;
    private final SourceWatch watch;
    private final SqlSession source;
    private final SqlSession target;
    private final List<Loss> losses = new ArrayList<>();

    Losses(Databases databases, SourceWatch watch) {
        this.watch = watch;
        this.databases = databases;
        source = databases.source();
        target = databases.target();
    }

    List<Loss> find(String queue, List<Table> captured, Predicate<String> leftBehind) throws SQLException {
        List<String> filtered = source.query(
                "SELECT source FROM rowpost.captures WHERE queue = ? AND filter IS NOT NULL",
                List.of(queue),
                row -> row.getString(1));
        Set<Long> carried = databases.withPartitions(captured);
        Object names = captured.stream().map(table -> Quote.name(table.name())).toArray(String[]::new);
        Iterator<Stored> stored = source.query(
                        STORED, List.of(names), row -> new Stored(row.getLong(1), SqlSession.texts(row, 2)))
                .iterator();
        for (Table table : captured) {
            checkCapture(
                    queue, table, stored.next(), filtered.contains(table.name().toString()));
        }
        for (Databases.Relation relation : databases.relations("rm")) {
            if (carried.contains(relation.oid())
                    || leftBehind.test(relation.name().toString())) {
                continue;
            }
            if (relation.kind().equals("m")) {
                checkMaterializedView(relation);
            } else {
                checkTable(queue, relation);
            }
        }
        for (Databases.ExtensionData data : Databases.extensionData(source)) {
            if (!carried.contains(data.relation().oid())
                    && !leftBehind.test(data.relation().name().toString())) {
                checkExtensionData(data);
            }
        }
        if (!leftBehind.test(LeftBehind.LARGE_OBJECTS)) {
            checkLargeObjects();
        }
        losses.removeIf(loss -> leftBehind.test(loss.name()));
        return losses;
    }

    private void checkCapture(String queue, Table table, Stored original, boolean filtered) throws SQLException {
        List<String> sent = table.columns().stream().map(Column::name).toList();
        List<String> leftOut =
                original.columns().stream().filter(name -> !sent.contains(name)).toList();
        if (filtered || !leftOut.isEmpty()) {
            add(
                    table.name(),
                    "the capture of %s leaves out %s"
                            .formatted(
                                    table.name(),
                                    filtered ? "rows, by its filter" : "columns: " + String.join(", ", leftOut)),
                    mayCapture(original.oid())
                            ? "SELECT rowpost.capture(%s, %s, %sreplace => true); then rowpost verify --repair"
                                    .formatted(
                                            Quote.literal(queue),
                                            Quote.literal(Quote.name(table.name())),
                                            keyArgument(table))
                            : "Have its owner capture it whole; then rowpost verify --repair");
        } else if (!databases.copies().containsKey(table.name())) {
            add(table.name(), "the target has no table " + table.name(), "Create it there.");
        }
    }

    private void checkTable(String queue, Databases.Relation table) throws SQLException {
        String columns = columns(table);
        Optional<String> rows = digest(source, columns, "ONLY " + table.sql());
        if (rows.isEmpty() || !rows.equals(digest(target, columns, "ONLY " + table.sql()))) {
            add(
                    table.name(),
                    "the table %s isn't captured, and %s"
                            .formatted(
                                    table.name(),
                                    rows.isEmpty() ? "this role may not read it" : "the target doesn't have its rows"),
                    mayCapture(table.oid())
                            ? "Copy it with pg_dump --table, or: SELECT rowpost.capture(%1$s, %2$s); SELECT rowpost.backfill(%1$s, %2$s);"
                                    .formatted(Quote.literal(queue), Quote.literal(table.sql()))
                            : "Copy it with pg_dump --table.");
        }
    }

    private boolean mayCapture(long table) throws SQLException {
        return !source.rows(MAY_CAPTURE, table).isEmpty();
    }

    /** Without it, a new capture would take the primary key. */
    private static String keyArgument(Table table) {
        return table.key().isEmpty()
                ? ""
                : table.key().stream().map(Quote::literal).collect(Collectors.joining(", ", "key => ARRAY[", "], "));
    }

    /** Each side has its own condition, because the extension's versions may bring different rows. */
    private void checkExtensionData(Databases.ExtensionData data) throws SQLException {
        Databases.Relation relation = data.relation();
        String columns = relation.kind().equals("S") ? "t.last_value" : columns(relation);
        watch.addWithoutLock(relation);
        Optional<String> rows = digest(source, columns, data.rowsSql());
        if (rows.equals(Optional.of(NO_ROWS))) {
            return;
        }
        for (Databases.ExtensionData copy : Databases.extensionData(target)) {
            if (copy.relation().name().equals(relation.name())
                    && rows.isPresent()
                    && rows.equals(digest(target, columns, copy.rowsSql()))) {
                return;
            }
        }
        add(
                relation.name(),
                "the extension %s keeps your data in %s, and %s"
                        .formatted(
                                data.extension(),
                                relation.name(),
                                rows.isEmpty() ? "this role may not read it" : "the target doesn't have the same"),
                "Copy it with pg_dump --data-only --table.");
    }

    /** The source's may be out of date itself, so the target's is also fine if a refresh would change nothing. */
    private void checkMaterializedView(Databases.Relation view) throws SQLException {
        List<String> facts = source.rows(
                        "SELECT relispopulated, rtrim(pg_get_viewdef(oid), ';') FROM pg_class WHERE oid = ?::int8::oid",
                        view.oid())
                .get(0);
        if (!databases.targetHas(view.name())) {
            add(
                    view.name(),
                    "the target lacks the materialized view " + view.name(),
                    "In the target: CREATE MATERIALIZED VIEW %s AS %s;"
                            .formatted(view.sql(), facts.get(1).strip().replaceAll("\\s*\\n\\s*", " ")));
        } else if (facts.get(0).equals("t")) {
            String columns = columns(view);
            Optional<String> rows = digest(target, columns, view.sql());
            if (rows.isEmpty()
                    || !(rows.equals(digest(source, columns, view.sql()))
                            || rows.equals(digest(target, columns, "(" + facts.get(1) + ")")))) {
                add(
                        view.name(),
                        "the materialized view %s needs a refresh".formatted(view.name()),
                        "In the target: REFRESH MATERIALIZED VIEW " + view.sql() + ";");
            }
        }
    }

    private void checkLargeObjects() throws SQLException {
        // Pages are hashed one by one, because an object may be larger than a value can be.
        String pages = """
                (SELECT oid, page, md5(lo_get(oid, page * 1048576, 1048576)) AS hash
                FROM (SELECT oid, lo_open(oid, 262144) AS file FROM pg_largeobject_metadata OFFSET 0) opened,
                    LATERAL (SELECT lo_lseek64(file, 0, 2) + lo_close(file) AS bytes OFFSET 0) measured, generate_series(0, bytes / 1048576) page)""";
        Optional<String> objects = watch.read(DIGEST.formatted("t.*", pages));
        if (!objects.equals(Optional.of(NO_ROWS))
                && (objects.isEmpty() || !objects.equals(digest(target, "t.*", pages)))) {
            losses.add(new Loss(
                    LeftBehind.LARGE_OBJECTS,
                    "the source has large objects, which fire no trigger, and "
                            + (objects.isEmpty() ? "this role may not read them" : "the target doesn't have the same"),
                    "Copy them: pg_dump --data-only --large-objects --exclude-schema='*' SOURCE | psql TARGET"));
        }
    }

    private String columns(Databases.Relation relation) throws SQLException {
        return Quote.names(
                "t.",
                CatalogTable.find(source, relation.name()).orElseThrow().columns().stream()
                        .map(CatalogColumn::name)
                        .toList());
    }

    private static Optional<String> digest(SqlSession session, String columns, String relation) throws SQLException {
        return SourceWatch.value(session, DIGEST.formatted(columns, relation));
    }

    private void add(TableName name, String problem, String fix) {
        losses.add(new Loss(name.toString(), problem, fix));
    }
}
