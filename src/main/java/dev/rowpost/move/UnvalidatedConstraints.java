package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The source's {@code NOT VALID} constraints. Old rows may break them, and the target would refuse those as new ones. So
 * it gets them only at the cut-over, which reads no row. Both sessions are in a transaction.
 */
record UnvalidatedConstraints(SqlSession source, SqlSession target, Scope scope) {
    // A parent's statement covers its children, and a child's own constraint of the same name merges with it.
    private static final String ALL = """
            SELECT owner, quote_ident(conname), convalidated, CASE WHEN NOT convalidated THEN concat(
                format('ALTER %%s ADD CONSTRAINT %%I %%s', owner, conname, pg_get_constraintdef(k.oid)),
                (SELECT format('; COMMENT ON CONSTRAINT %%I ON %%s IS %%L', conname, regexp_replace(owner, '^TABLE ', ''), description)
                FROM pg_description WHERE (classoid, objoid) = (k.tableoid, k.oid))) END
            FROM pg_constraint k,
                LATERAL (SELECT CASE conrelid WHEN 0 THEN 'DOMAIN ' || contypid::regtype ELSE 'TABLE ' || conrelid::regclass END) o (owner)
            WHERE connamespace IN %s AND conislocal AND conparentid = 0 ORDER BY coninhcount, k.oid""";
    private static final String OWNERS = """
            SELECT 'TABLE ' || oid::regclass FROM %s c WHERE relkind IN ('r', 'p', 'f')
            UNION ALL SELECT 'DOMAIN ' || oid::regtype FROM pg_type WHERE typtype = 'd'""";

    /** @param owner its table or domain, after that keyword */
    private record Constraint(String owner, String name, boolean isValid, String add) {
        List<String> key() {
            return List.of(owner, name);
        }
    }

    /** Leaves out those whose table has another name in the target. The cut-over reports them. */
    void add() throws SQLException {
        List<Constraint> wanted = unvalidated(source);
        if (wanted.isEmpty()) {
            return;
        }
        Set<List<String>> present = keys(read(target));
        Set<String> owners =
                Set.copyOf(target.query(OWNERS.formatted(scope.relations()), List.of(), row -> row.getString(1)));
        // The definitions were printed under the source's setting.
        target.run("SET LOCAL standard_conforming_strings = " + source.firstText("SHOW standard_conforming_strings"));
        for (Constraint constraint : wanted) {
            if (owners.contains(constraint.owner()) && !present.contains(constraint.key())) {
                target.run(constraint.add());
            }
        }
    }

    void drop() throws SQLException {
        Set<List<String>> added = keys(unvalidated(source));
        for (Constraint constraint : unvalidated(target)) {
            if (added.contains(constraint.key())) {
                target.run("ALTER %s DROP CONSTRAINT IF EXISTS %s".formatted(constraint.owner(), constraint.name()));
            }
        }
    }

    private static Set<List<String>> keys(List<Constraint> constraints) {
        return constraints.stream().map(Constraint::key).collect(Collectors.toSet());
    }

    private List<Constraint> unvalidated(SqlSession session) throws SQLException {
        return read(session).stream().filter(one -> !one.isValid()).toList();
    }

    private List<Constraint> read(SqlSession session) throws SQLException {
        return session.rows(ALL.formatted(scope.namespaces())).stream()
                .map(row -> new Constraint(row.get(0), row.get(1), row.get(2).equals("t"), row.get(3)))
                .toList();
    }
}
