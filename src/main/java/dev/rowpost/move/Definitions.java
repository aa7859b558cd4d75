package dev.rowpost.move;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Partitions;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Lists the types, defaults, constraints, indexes, partitions and triggers of the captured tables that the target lacks. */
final class Definitions {
    /**
     * One thing that a table has. The target has it too if a thing of that step has its name or its meaning.
     *
     * @param step the order in which the statements must run
     */
    private record Definition(int step, String name, String meaning, String sql) {}

    private static final int TYPES = 0;
    private static final int PARTITIONS = 2;
    private static final String OF_TABLE = """
            WITH given (source, copy) AS (SELECT ?::int8::oid, ?::text),
            columns AS (SELECT a.* FROM given JOIN pg_attribute a ON attrelid = source WHERE attnum > 0 AND NOT attisdropped)
            SELECT 1, attname::text || ' ' || format_type(atttypid, atttypmod), '',
                format('ALTER TABLE %s ALTER %I TYPE %s USING %2$I::%3$s', copy, attname, format_type(atttypid, atttypmod))
            FROM given, columns WHERE attinhcount = 0
            UNION ALL
            SELECT 3, attname, '', CASE WHEN attgenerated = ''
                THEN format('ALTER TABLE %s ALTER %I SET DEFAULT %s', copy, attname, pg_get_expr(adbin, adrelid))
                ELSE format('ALTER TABLE %s DROP %I, ADD %2$I %s GENERATED ALWAYS AS (%s) %s', copy, attname, format_type(atttypid, atttypmod),
                    pg_get_expr(adbin, adrelid), CASE attgenerated WHEN 's' THEN 'STORED' ELSE 'VIRTUAL' END) END
            FROM given, columns JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE attinhcount = 0
            UNION ALL
            SELECT 4, attname, '', format(CASE
                WHEN EXISTS (SELECT FROM pg_constraint WHERE (conrelid, contype, conkey) = (source, 'n', ARRAY[attnum]) AND NOT convalidated)
                THEN 'ALTER TABLE %s ADD NOT NULL %I NOT VALID' ELSE 'ALTER TABLE %s ALTER %I SET NOT NULL' END, copy, attname)
            FROM given, columns WHERE attnotnull AND attinhcount = 0
            UNION ALL
            SELECT CASE contype WHEN 'f' THEN 7 ELSE 5 END, conname, pg_get_constraintdef(oid),
                format('ALTER TABLE %s ADD CONSTRAINT %I %s', copy, conname, pg_get_constraintdef(oid))
            FROM given JOIN pg_constraint ON conrelid = source WHERE contype IN ('c', 'f', 'p', 'u', 'x') AND conparentid = 0 AND conislocal
            UNION ALL
            SELECT 6, c.relname, indisunique || method, format('CREATE %sINDEX %I ON %s%s', CASE WHEN indisunique THEN 'UNIQUE ' END, c.relname, copy, method)
            FROM given JOIN pg_index ON indrelid = source JOIN pg_class c ON c.oid = indexrelid,
                substring(pg_get_indexdef(indexrelid), '^(?:[^"]|"[^"]*")*?( USING .*)$') method
            WHERE indisvalid AND NOT c.relispartition AND NOT EXISTS (SELECT FROM pg_constraint WHERE (conrelid, conindid) = (source, indexrelid) AND contype <> 'f')
            UNION ALL
            SELECT 8, tgname, '', replace(pg_get_triggerdef(oid), ' ON ' || source::regclass || ' ', ' ON ' || copy || ' ')
            FROM given JOIN pg_trigger ON tgrelid = source WHERE NOT tgisinternal AND tgparentid = 0 AND NOT starts_with(tgname, '!rowpost_')
            UNION ALL
            SELECT 9, tgname, '', format('ALTER TABLE %s ENABLE %sTRIGGER %I', copy, CASE tgenabled WHEN 'A' THEN 'ALWAYS ' WHEN 'R' THEN 'REPLICA ' END, tgname)
            FROM given JOIN pg_trigger ON tgrelid = source
            WHERE NOT tgisinternal AND tgparentid = 0 AND NOT starts_with(tgname, '!rowpost_') AND tgenabled <> 'D'""";
    // The enums, domains and trigger functions that those statements name. Older types come first, since newer ones may
    // use them.
    private static final String PREREQUISITES = """
            WITH RECURSIVE given (source) AS (SELECT ?::int8::oid), used (type) AS (
                SELECT atttypid FROM given JOIN pg_attribute ON attrelid = source AND attnum > 0
                UNION
                SELECT greatest(typelem, typbasetype) FROM used JOIN pg_type t ON t.oid = type)
            (SELECT 'SELECT to_regtype(?)', format_type(t.oid, NULL), CASE typtype
                WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', t.oid::regtype,
                    (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
                ELSE concat_ws(' ', 'CREATE DOMAIN', t.oid::regtype, format_type(typbasetype, typtypmod), 'DEFAULT ' || typdefault,
                    CASE WHEN typnotnull THEN 'NOT NULL' END,
                    (SELECT string_agg(pg_get_constraintdef(k.oid), ' ') FROM pg_constraint k WHERE contypid = t.oid AND contype = 'c')) END
            FROM used JOIN pg_type t ON t.oid = type WHERE typtype IN ('e', 'd') ORDER BY t.oid)
            UNION ALL
            SELECT 'SELECT to_regprocedure(?)', tgfoid::regprocedure::text, rtrim(pg_get_functiondef(tgfoid), E'\\n')
            FROM given JOIN pg_trigger ON tgrelid = source WHERE NOT tgisinternal AND NOT starts_with(tgname, '!rowpost_')""";

    private final Databases databases;
    private final Set<Definition> lacking = new LinkedHashSet<>();

    Definitions(Databases databases) {
        this.databases = databases;
    }

    /** Statements for the target, in an order in which they run. */
    List<String> lacking() throws SQLException {
        for (Map.Entry<TableName, TableName> pair : databases.copies().entrySet()) {
            CatalogTable original =
                    CatalogTable.find(databases.source(), pair.getKey()).orElseThrow();
            CatalogTable copy =
                    CatalogTable.find(databases.target(), pair.getValue()).orElseThrow();
            compare(original, copy);
            for (String sql : Partitions.missing(databases.source(), original, databases.target(), copy)) {
                lacking.add(new Definition(PARTITIONS, "", "", sql));
            }
            comparePartitions(original);
        }
        return lacking.stream()
                .sorted(Comparator.comparingInt(Definition::step))
                .map(Definition::sql)
                .toList();
    }

    /** A partition may have constraints and indexes of its own. */
    private void comparePartitions(CatalogTable original) throws SQLException {
        for (List<String> row : databases.source().rows("""
                SELECT nspname, relname FROM pg_partition_tree(?::int8::oid) JOIN pg_class c ON c.oid = relid
                JOIN pg_namespace n ON n.oid = relnamespace WHERE level > 0""", original.oid())) {
            TableName name = new TableName(row.get(0), row.get(1));
            Optional<CatalogTable> copy = CatalogTable.find(databases.target(), name);
            if (copy.isPresent()) {
                compare(CatalogTable.find(databases.source(), name).orElseThrow(), copy.get());
            }
        }
    }

    private void compare(CatalogTable original, CatalogTable copy) throws SQLException {
        List<Definition> present = read(databases.target(), copy, copy);
        int before = lacking.size();
        for (Definition wanted : read(databases.source(), original, copy)) {
            String meaning = withCopies(wanted.meaning());
            if (present.stream()
                    .noneMatch(one -> one.step() == wanted.step()
                            && (one.name().equals(wanted.name())
                                    || (!meaning.isEmpty() && one.meaning().equals(meaning))))) {
                lacking.add(new Definition(wanted.step(), "", "", wanted.sql().replace(wanted.meaning(), meaning)));
            }
        }
        if (lacking.size() > before) {
            for (List<String> needed : databases.source().rows(PREREQUISITES, original.oid())) {
                if (databases
                        .target()
                        .rows(needed.get(0), needed.get(1))
                        .get(0)
                        .get(0)
                        .isEmpty()) {
                    lacking.add(new Definition(TYPES, "", "", needed.get(2)));
                }
            }
        }
    }

    /** Points a foreign key at the parent's copy, if the {@code tables} option gives that another name. */
    private String withCopies(String constraint) throws SQLException {
        for (Map.Entry<TableName, TableName> pair : databases.copies().entrySet()) {
            if (!pair.getKey().equals(pair.getValue()) && constraint.startsWith("FOREIGN KEY")) {
                String parent = " REFERENCES " + printed(pair.getKey()) + "(";
                if (constraint.contains(parent)) {
                    return constraint.replace(parent, " REFERENCES " + printed(pair.getValue()) + "(");
                }
            }
        }
        return constraint;
    }

    private String printed(TableName name) throws SQLException {
        return databases
                .source()
                .rows("SELECT format('%I.%I', ?::text, ?::text)", name.schema(), name.table())
                .get(0)
                .get(0);
    }

    private static List<Definition> read(SqlSession session, CatalogTable table, CatalogTable copy)
            throws SQLException {
        return session.query(
                OF_TABLE,
                List.of(table.oid(), copy.sql()),
                row -> new Definition(row.getInt(1), row.getString(2), row.getString(3), row.getString(4)));
    }
}
