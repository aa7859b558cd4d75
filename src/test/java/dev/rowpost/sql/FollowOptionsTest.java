package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A later table gets its namesake's options, or leaves out the names that the queue leaves out elsewhere. */
class FollowOptionsTest {
    private static final String FOLLOW = "SELECT rowpost.capture_schema('q', 'public')";
    private static final String TENANTS = "SELECT rowpost.capture_schema('q', 'tenant_*')";
    private static final String TENANT = """
            CREATE SCHEMA %1$s; CREATE TABLE %1$s.docs (id int PRIMARY KEY, code int NOT NULL UNIQUE, private boolean, body text);
            INSERT INTO %1$s.docs VALUES (1, 1, false, NULL), (2, 2, true, 'hush');""";
    private static final String CLIENTS = """
            CREATE TABLE cl (i int PRIMARY KEY, name text, ssn text); SELECT rowpost.capture('q', 'cl', columns => '{name}')""";

    @AutoClose
    private final FollowScene scene = new FollowScene();

    private final TestDatabase db = scene.db;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            filter => 'not private'                 | SELECT * FROM %s.docs WHERE NOT private
            except_columns => '{body}'              | SELECT id, code, private FROM %s.docs
            columns => '{private}', key => '{code}' | SELECT code, private FROM %s.docs
            """)
    void aLaterTenantsTableGetsTheOptionsOfItsNamesake(String options, String sent) {
        db.run(TENANT.formatted("tenant_a") + "SELECT rowpost.capture('q', 'tenant_a.docs', " + options + ")");
        scene.migrate(TENANTS, TENANT.formatted("tenant_b")).assertCopy("tenant_b.docs", sent.formatted("tenant_b"));

        scene.migrate(TENANT.formatted("tenant_c") + TENANTS).assertCopy("tenant_c.docs", sent.formatted("tenant_c"));

        scene.migrate("DROP SCHEMA tenant_a, tenant_b, tenant_c CASCADE", TENANT.formatted("tenant_d"));
        scene.assertCopy("tenant_d.docs", sent.formatted("tenant_d"));
        scene.assertNoSecretWasSent();
    }

    @Test
    void itIsHeldBackWhileTheOptionsDisagreeOrDoNotFit() {
        String filter = "SELECT rowpost.capture('q', '%s.docs', filter => 'not private', replace => true)";
        db.run(TENANT.formatted("tenant_a") + TENANT.formatted("tenant_b") + filter.formatted("tenant_a"));
        scene.migrate(TENANTS, TENANT.formatted("tenant_c") + "ALTER TABLE tenant_c.docs RENAME private TO hidden");
        assertThat(db.problems()).singleElement().asString().contains("tenant_c.docs", "with different options");

        scene.migrate(filter.formatted("tenant_b"));
        assertThat(db.problems()).singleElement().asString().contains("lacks the column private");

        scene.migrate("ALTER TABLE tenant_c.docs RENAME hidden TO private");
        scene.assertCopy("tenant_c.docs", "SELECT * FROM tenant_c.docs WHERE NOT private");
        scene.assertNoSecretWasSent();
    }

    @Test
    void itSendsANameThatItsNamesakeSends() {
        String users =
                "CREATE TABLE %1$s.posts (no int PRIMARY KEY, body text); INSERT INTO %1$s.posts VALUES (1, 'a');";
        db.run(TENANT.formatted("tenant_a") + users.formatted("tenant_a"));
        db.run("SELECT rowpost.capture('q', 'tenant_a.docs', columns => '{code}')");

        scene.migrate(TENANTS, TENANT.formatted("tenant_b") + users.formatted("tenant_b"));

        scene.assertCopy("tenant_b.posts", "TABLE tenant_b.posts");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aNameThatColumnsHidesIsSentByNoLaterTable(boolean hiddenFirst) {
        String later = "CREATE TABLE cl_v2 (i int PRIMARY KEY); INSERT INTO cl_v2 VALUES (1)";
        scene.migrate(FOLLOW, hiddenFirst ? CLIENTS : later, hiddenFirst ? later : CLIENTS);

        scene.migrate(
                "ALTER TABLE cl_v2 ADD name text, ADD ssn text; UPDATE cl_v2 SET name = 'a', ssn = 'hush'",
                "ALTER TABLE cl_v2 ADD pin text; ALTER TABLE cl ADD pin text",
                "UPDATE cl_v2 SET name = 'b', pin = 'hush'");

        scene.assertNoSecretWasSent();
        assertThat(scene.copy.text("SELECT name FROM cl_v2")).isEqualTo("b");
        assertThat(db.problems()).singleElement().asString().contains("public.cl_v2 are not sent", ": ssn, pin.");
    }

    @Test
    void aProblemNamesAColumnThatIsLeftOutForItsName() {
        String table = "CREATE TABLE %1$s (id int PRIMARY KEY, pw numeric); INSERT INTO %1$s VALUES (1, 2)";
        db.run("CREATE TABLE users (id int PRIMARY KEY, name text, mail text, pw text)");
        scene.migrate("SELECT rowpost.capture('q', 'users', except_columns => '{pw}')", FOLLOW);

        scene.migrate(table.formatted("sensors"));
        db.mend("public.sensors are not sent, because the queue leaves their names out of another table: pw.");
        scene.settle().assertCopy("sensors", "TABLE sensors");

        scene.migrate(table.formatted("logins"));
        scene.migrate(db.text("SELECT split_part(fix, ';', 1) FROM rowpost.problems"));
        scene.assertCopy("logins", "SELECT id FROM logins");
    }

    @Test
    void aKeyAndTimestampsAreNoLikeness() {
        db.run("CREATE TABLE audit_log (id int PRIMARY KEY, what text, created_at timestamptz)");
        scene.migrate("SELECT rowpost.capture_schema('q', 'public', '{audit_log}')", """
                CREATE TABLE audit_log_exports (id int PRIMARY KEY, created_at timestamptz, url text);
                CREATE TABLE notes (id int PRIMARY KEY, what text, created_at timestamptz, author text);
                CREATE TABLE audit_log_2 (id int PRIMARY KEY, what text); INSERT INTO audit_log_2 VALUES (1, 'a')""");
        assertThat(scene.captured()).containsExactlyInAnyOrder("public.audit_log_exports", "public.notes");

        String problem = db.text("SELECT problem FROM rowpost.problems");
        scene.migrate(problem.substring(problem.indexOf("SELECT"))).assertCopy("audit_log_2", "TABLE audit_log_2");
    }
}
