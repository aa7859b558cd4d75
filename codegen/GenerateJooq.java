import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.jooq.codegen.GenerationTool;
import org.jooq.meta.jaxb.Configuration;
import org.jooq.meta.jaxb.Database;
import org.jooq.meta.jaxb.Generate;
import org.jooq.meta.jaxb.Generator;
import org.jooq.meta.jaxb.MatcherRule;
import org.jooq.meta.jaxb.MatcherTransformType;
import org.jooq.meta.jaxb.Matchers;
import org.jooq.meta.jaxb.MatchersTableType;
import org.jooq.meta.jaxb.Strategy;
import org.jooq.meta.jaxb.Target;

/** Migrates an embedded PostgreSQL and generates jOOQ classes for its tables. Arguments: migrations, output. */
@SuppressWarnings("DefaultPackage") // Run as a single source file.
public final class GenerateJooq {
    private GenerateJooq() {}

    public static void main(String[] args) throws Exception {
        Path migrations = Path.of(args[0]);
        Path output = Path.of(args[1]);
        Path stamp = output.resolve("inputs.txt");
        String inputs = Files.readString(Path.of("codegen/GenerateJooq.java")) + contents(migrations);
        if (Files.exists(stamp) && Files.readString(stamp).equals(inputs)) {
            return;
        }
        System.setProperty("org.jooq.no-logo", "true");
        System.setProperty("org.jooq.no-tips", "true");
        try (EmbeddedPostgres postgres = EmbeddedPostgres.builder()
                        .setPGStartupWait(Duration.ofMinutes(1))
                        .start();
                Connection connection = postgres.getPostgresDatabase().getConnection()) {
            Flyway.configure()
                    .dataSource(postgres.getPostgresDatabase())
                    .schemas("rowpost")
                    .locations("filesystem:" + migrations)
                    .load()
                    .migrate();
            GenerationTool tool = new GenerationTool();
            tool.setConnection(connection);
            tool.run(configuration(output));
        }
        Files.writeString(stamp, inputs);
    }

    private static String contents(Path folder) throws IOException {
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                all.append(Files.readString(file));
            }
        }
        return all.toString();
    }

    private static Configuration configuration(Path output) {
        MatchersTableType withoutUnderscore = new MatchersTableType()
                .withExpression("_(.*)")
                .withTableClass(rule(MatcherTransformType.PASCAL, "$1_table"))
                .withTableIdentifier(rule(MatcherTransformType.UPPER, "$1"));
        return new Configuration()
                .withGenerator(new Generator()
                        .withStrategy(new Strategy().withMatchers(new Matchers().withTables(withoutUnderscore)))
                        .withDatabase(new Database()
                                .withInputSchema("rowpost")
                                .withIncludes("_.*")
                                .withIncludeRoutines(false)
                                .withIncludeDomains(false)
                                .withIncludeSequences(false)
                                .withIncludeIndexes(false)
                                .withIncludePrimaryKeys(false)
                                .withIncludeUniqueKeys(false)
                                .withIncludeForeignKeys(false)
                                .withIncludeCheckConstraints(false)
                                .withTableValuedFunctions(false))
                        .withGenerate(new Generate()
                                .withRecords(false)
                                .withDeprecationOnUnknownTypes(false)
                                .withComments(false))
                        .withTarget(new Target()
                                .withPackageName("dev.rowpost.queue.jooq")
                                .withDirectory(output.toAbsolutePath().toString())));
    }

    private static MatcherRule rule(MatcherTransformType transform, String expression) {
        return new MatcherRule().withTransform(transform).withExpression(expression);
    }
}
