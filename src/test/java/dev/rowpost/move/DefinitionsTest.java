package dev.rowpost.move;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.postgres.SqlSession;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DefinitionsTest {
    private static final Definitions.Result NOTHING = new Definitions.Result(List.of(), List.of(), List.of());

    @AutoClose
    private final DumpedSchemas schemas = new DumpedSchemas();

    @AutoClose
    private final TestDatabase source = TestDatabase.empty();

    @AutoClose
    private final TestDatabase target = TestDatabase.empty();

    @Test
    void whateverChangesTheDumpIsReportedAndTheStatementsUndoIt() throws Exception {
        Session admin = target.superuser();
        for (TestDatabase side : List.of(source, target)) {
            side.run(schemas.script("written.sql"))
                    .superuser()
                    .run(schemas.script("unwritten.sql") + "GRANT SELECT ON typed TO PUBLIC");
        }
        List<String> wanted = schemas.dump(source);
        Schema original = read(source);
        assertThat(compare(original)).isEqualTo(NOTHING);

        for (String line : schemas.script("changes.txt").lines().toList()) {
            if (line.startsWith("#")) {
                continue;
            }
            String[] steps = line.substring("listed ".length()).split(" => ", -1);
            admin.run(steps[0]);
            assertThat(schemas.dump(target)).as(line).isNotEqualTo(wanted);

            Definitions.Result found = compare(original);
            String effect = !found.risks().isEmpty()
                    ? "risk"
                    : !found.notes().isEmpty() ? "noted" : !found.statements().isEmpty() ? "listed" : "nothing";
            assertThat(line).as("%s", found).startsWith(effect);
            assertThat(found.toString()).doesNotContain("row-data");

            if (steps.length > 1) {
                admin.run(steps[1]);
            } else {
                found.statements().forEach(target::run);
            }
            assertThat(DumpedSchemas.difference(wanted, schemas.dump(target)))
                    .as(line)
                    .isEmpty();
        }
        assertThat(compare()).isEqualTo(NOTHING);
    }

    @Test
    void anObjectThatHasNoStatementIsARiskUntilTheTargetHasIt() throws Exception {
        source.run("CREATE TABLE tag (name text)");
        target.run("CREATE TABLE tag (name text)");
        Session from = source.superuser();
        Session to = target.superuser();
        for (String line : schemas.script("unwritten.sql").lines().toList()) {
            from.run(line);
            Definitions.Result found = compare();
            // A table is created without its type, which the next comparison then finds.
            assertThat(line.contains(" OF ") ? found.statements() : found.risks())
                    .as(line)
                    .isNotEmpty();
            to.run(line);
        }
        assertThat(compare()).isEqualTo(NOTHING);
    }

    @Test
    void anotherOwnerOfATableWithRowSecurityIsARisk() throws Exception {
        String table = "CREATE TABLE t (); ALTER TABLE t ENABLE ROW LEVEL SECURITY";
        source.superuser().run(table);
        target.run(table);

        Definitions.Result found = compare();
        assertThat(found.risks())
                .extracting(Loss::problem)
                .containsExactly("the owner of table public.t differs in the target");
        found.statements().forEach(target.superuser()::run);
        assertThat(compare()).isEqualTo(NOTHING);
    }

    private static Schema read(TestDatabase database) throws SQLException {
        try (SqlSession session = SqlSession.open(database.dataSource())) {
            return session.read(() -> Schema.read(session, database.version(), Map.of()));
        }
    }

    private Definitions.Result compare() throws SQLException {
        return compare(read(source));
    }

    private Definitions.Result compare(Schema original) throws SQLException {
        try (SqlSession from = SqlSession.open(source.dataSource());
                SqlSession to = SqlSession.open(target.dataSource())) {
            return from.read(() -> to.write(() -> new Definitions(
                            new Databases(from, to, Map.of()),
                            original,
                            read(target),
                            SchemaComparison.Target.OF_OWN_QUEUE)
                    .compare(name -> false)));
        }
    }
}
