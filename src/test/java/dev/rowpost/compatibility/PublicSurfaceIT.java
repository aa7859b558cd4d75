package dev.rowpost.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Scratch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.CtNewMethod;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * This build must offer all that the released jar offers, and may offer more. Each test also names a few things that it
 * must find in the released jar, so that it can't pass by reading nothing.
 */
class PublicSurfaceIT {
    /** The default of {@code always}. CHANGELOG.md has the upgrade step. */
    private static final Predicate<String> CHANGED_DEFAULT = Pattern.compile(
                    "function capture\\(.*\\) defaults argument 7 to false")
            .asMatchPredicate();

    @AutoClose
    private final Scratch scratch = new Scratch();

    private final RowpostJar current = RowpostJar.current(scratch);
    private RowpostJar released;

    @BeforeEach
    @Timeout(600)
    void buildTheRelease() {
        released = RowpostJar.released(scratch);
    }

    @Test
    void theJavaApiIsKept() throws IOException {
        Map<String, byte[]> before = JavaApi.classes(released.path());

        assertThat(before).containsKeys("dev/rowpost/Rowpost.class", "dev/rowpost/api/Sink.class");
        assertThat(JavaApi.incompatibleChanges(before, JavaApi.classes(current.path())))
                .isEmpty();
    }

    @Test
    void theJavaCheckPassesADefaultMethodButNotARemovedOrAbstractOne() throws Exception {
        assertThat(afterChangingSink(sink -> sink.addMethod(CtNewMethod.make("public void added() {}", sink))))
                .isEmpty();
        assertThat(afterChangingSink(sink -> sink.addMethod(CtNewMethod.make("public abstract void added();", sink))))
                .contains("added()");
        assertThat(afterChangingSink(sink -> sink.removeMethod(sink.getDeclaredMethod("deliver"))))
                .contains("REMOVED METHOD", "deliver(");
    }

    @Test
    void sqlIsKeptByAnUpgradeAndByANewInstallation() {
        TestDatabase database = install(released);
        Set<String> before = SqlSurface.read(database);
        current.succeed("migrate", "--url", database.url());

        assertThat(before)
                .contains(
                        "function requeue(queue text, ids bigint[]) returns bigint",
                        "function create_queue(queue text) defaults argument 2 to 16",
                        "view events has column 3: status text",
                        "operator may call requeue(queue text)",
                        "operator may UPDATE events.status text");
        assertThat(lost(before, SqlSurface.read(database)))
                .as("after an upgrade")
                .isNotEmpty()
                .allMatch(CHANGED_DEFAULT);
        assertThat(lost(before, SqlSurface.read(install(current))))
                .as("in a new installation")
                .isNotEmpty()
                .allMatch(CHANGED_DEFAULT);
    }

    @Test
    void theSqlCheckPassesAdditionsButNoOtherChange() {
        TestDatabase database = install(released);
        String create = "CREATE FUNCTION rowpost.%s LANGUAGE sql AS 'SELECT NULL::int';";
        String replace = "DROP FUNCTION rowpost.f;" + create;
        database.run(create.formatted("f(a int, b int = 1) RETURNS int"));
        Set<String> before = SqlSurface.read(database);

        Map<String, Boolean> isCompatible = Map.of(
                replace.formatted("f(a int, b int = 1, c int = 2) RETURNS int"),
                true,
                create.formatted("f(a text) RETURNS int"),
                true,
                replace.formatted("f(a int, b int = 2) RETURNS int"),
                false,
                replace.formatted("f(a int, b int) RETURNS int"),
                false,
                replace.formatted("f(a int, renamed int = 1) RETURNS int"),
                false,
                replace.formatted("f(a int, b int = 1) RETURNS bigint"),
                false,
                create.formatted("f(a int, ambiguous text = '') RETURNS int"),
                false,
                "ALTER VIEW rowpost.queues RENAME held TO blocked",
                false,
                "ALTER FUNCTION rowpost._was_abandoned RENAME TO _was_aborted",
                true,
                "REVOKE UPDATE ON rowpost.events FROM "
                        + database.text("SELECT role FROM rowpost._grant WHERE access = 'operator'"),
                false);
        isCompatible.forEach((change, compatible) -> {
            database.run("BEGIN").run(change);
            assertThat(lost(before, SqlSurface.read(database)).isEmpty())
                    .as(change)
                    .isEqualTo(compatible);
            database.run("ROLLBACK");
        });
    }

    @Test
    void commandsAndFlagsAreKept() {
        Set<String> before = CommandSurface.read(released);

        assertThat(before)
                .contains(
                        "rowpost --version",
                        "rowpost run --until-idle",
                        "rowpost verify --against VALUE",
                        "rowpost requeue takes more arguments");
        assertThat(lost(before, CommandSurface.read(current))).isEmpty();
    }

    @Test
    void configurationKeysAreKept() throws IOException {
        String url = scratch.closeLater(TestDatabase.empty()).url();
        String http = scratch.closeLater(new Webhook()).address();
        Set<String> before = ConfigurationSurface.read(released, url, http);

        assertThat(before).contains("plugins", "source.url", "queues.q.retry.max_delay", "sink kafka: tombstones");
        assertThat(before)
                .as("the options of every released sink were read")
                .filteredOn(fact -> fact.matches("sink \\w+"))
                .allMatch(sink -> before.contains(sink + ": type"));
        assertThat(lost(before, ConfigurationSurface.read(current, url, http))).isEmpty();
    }

    @Test
    void metricsAndTheirLabelsAreKept() throws Exception {
        Set<String> before = MetricSurface.read(released, install(released));

        assertThat(before)
                .contains(
                        "rowpost_source_up",
                        "# TYPE rowpost_latency_seconds histogram",
                        "rowpost_breaker_state state=\"half_open\"");
        assertThat(lost(before, MetricSurface.read(current, install(current)))).isEmpty();
    }

    private static Set<String> lost(Set<String> before, Set<String> after) {
        Set<String> lost = new TreeSet<>(before);
        lost.removeAll(after);
        return lost;
    }

    /** A database with this jar's schema, a queue {@code q}, and a role for each access level. */
    private TestDatabase install(RowpostJar jar) {
        TestDatabase database = scratch.closeLater(TestDatabase.empty());
        jar.succeed("migrate", "--url", database.url());
        database.run("SELECT rowpost.create_queue('q')");
        for (String level : List.of("monitor", "emitter", "worker", "operator", "admin")) {
            database.run("SELECT rowpost.grant_access('%s', '%s')"
                    .formatted(TestServer.get().createRole(level), level));
        }
        return database;
    }

    private interface ClassChange {
        void apply(CtClass type) throws Exception;
    }

    private String afterChangingSink(ClassChange change) throws Exception {
        String file = "dev/rowpost/api/Sink.class";
        Map<String, byte[]> before = JavaApi.classes(released.path());
        CtClass sink = new ClassPool(true).makeClass(new ByteArrayInputStream(before.get(file)));
        change.apply(sink);
        Map<String, byte[]> after = new TreeMap<>(before);
        after.put(file, sink.toBytecode());
        return JavaApi.incompatibleChanges(before, after);
    }
}
