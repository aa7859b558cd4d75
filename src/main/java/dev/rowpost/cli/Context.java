package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.config.Configuration;
import dev.rowpost.config.InputFiles;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.schema.SchemaVersion;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that every command takes, and its environment and terminal. Tests give it their own. */
final class Context {
    private static final Path DEFAULT_FILE = Path.of("rowpost.yaml");

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The configuration. Default: rowpost.yaml.")
    private @Nullable Path file;

    @Option(
            names = "--url",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            description = "The source database, as postgresql://user:password@host:port/db or a JDBC URL. Default:"
                    + " ROWPOST_URL, or else source.url in the configuration.")
    private @Nullable String url;

    private final Map<String, String> environment;
    private final Terminal terminal;
    private final Shutdown shutdown;
    private final InputStream input;
    private @Nullable Configuration configuration;

    Context(Map<String, String> environment, Terminal terminal, Shutdown shutdown) {
        this(environment, terminal, shutdown, System.in);
    }

    Context(Map<String, String> environment, Terminal terminal, Shutdown shutdown, InputStream input) {
        this.input = input;
        this.environment = environment;
        this.terminal = terminal;
        this.shutdown = shutdown;
    }

    Map<String, String> environment() {
        return environment;
    }

    Terminal terminal() {
        return terminal;
    }

    InputStream input() {
        return input;
    }

    Shutdown shutdown() {
        return shutdown;
    }

    /** Whether a file was named, or the default one exists. */
    boolean hasConfiguration() {
        return file != null || Files.exists(DEFAULT_FILE);
    }

    Configuration configuration() {
        if (configuration == null) {
            // A path has one slash where the URL had two, so the message about a missing file would show the password.
            if (file != null && file.toString().matches("(?is)(jdbc:)?postgres(ql)?:.*")) {
                throw new ConfigurationException("--config takes a file; a URL goes after --url");
            }
            configuration = readConfiguration(new InputFiles());
        }
        return configuration;
    }

    Configuration readConfiguration(InputFiles files) {
        return Configuration.read(Objects.requireNonNullElse(file, DEFAULT_FILE), environment, files);
    }

    PostgresUrl sourceUrl() {
        if (file != null) {
            // A mistyped --config must not pass because the environment names some other database.
            configuration();
        }
        return sourceUrl(() -> hasConfiguration() ? configuration().sourceUrl() : Optional.empty());
    }

    /** The source, as it is with this configuration. */
    PostgresUrl sourceUrl(Configuration given) {
        return sourceUrl(given::sourceUrl);
    }

    private PostgresUrl sourceUrl(Supplier<Optional<String>> fromFile) {
        if (url != null) {
            return PostgresUrl.parse("--url", url, environment);
        }
        String variable = environment.getOrDefault("ROWPOST_URL", "");
        if (!variable.isEmpty()) {
            return PostgresUrl.parse("ROWPOST_URL", variable, environment);
        }
        String configured = fromFile.get().orElse(null);
        if (configured == null) {
            throw new ConfigurationException(
                    "no database is named; pass --url postgresql://user@host:5432/database, set"
                            + " ROWPOST_URL, or put source.url in " + Objects.requireNonNullElse(file, DEFAULT_FILE));
        }
        return PostgresUrl.parse("source.url", configured, environment);
    }

    /** A connection to the source, whose schema fits this release. */
    Connection connect() throws SQLException {
        Connection connection = sourceUrl().dataSource().getConnection();
        try {
            SchemaVersion.require(connection);
            return connection;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }
}
