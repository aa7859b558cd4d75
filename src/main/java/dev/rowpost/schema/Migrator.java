package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Installs or upgrades schema {@code rowpost}. A change that can't get its locks at once is rolled back and tried again.
 * The user's mistakes raise {@link ConfigurationException}, and other failures {@link IllegalStateException}.
 */
public final class Migrator {
    private static final Logger LOG = LoggerFactory.getLogger(Migrator.class);
    private static final Duration RETRY_FOR = Duration.ofMinutes(2);

    /** Lets the writers that queued behind one attempt catch up before the next. */
    private static final Duration MIN_PAUSE = Duration.ofSeconds(1);

    /** The pause is this many times as long as the attempt before it. */
    private static final int PAUSE_FACTOR = 3;

    private final DataSource database;
    private final Release release;
    private final Duration retryFor;

    /**
     * What an upgrade did.
     *
     * @param before the schema's version, 0 if it wasn't installed
     * @param after its version now, which is above this release's if a later one installed it
     * @param applied how many scripts ran
     */
    public record Result(int before, int after, int applied) {}

    private interface Change<T> {
        T apply(MigrationTransaction transaction) throws SQLException;
    }

    public Migrator(DataSource database) {
        this(database, Release.CURRENT, RETRY_FOR);
    }

    Migrator(DataSource database, Release release, Duration retryFor) {
        this.database = database;
        this.release = release;
        this.retryFor = retryFor;
    }

    /** Returns how many migrations were applied. */
    public static int migrate(DataSource database) {
        return new Migrator(database).upgrade().applied();
    }

    /** Applies Rowpost's own scripts, all or none. */
    public Result upgrade() {
        return withRetries(transaction -> new Upgrade(release, transaction).run(), MigrationErrors::ofUpgrade);
    }

    /** Applies the DBA's scripts to an installed schema, and names each one once it has committed. */
    public void applyScripts(List<Path> folders, Consumer<String> applied) {
        while (true) {
            Optional<String> script = withRetries(
                    transaction -> new CaptureScripts(folders, transaction).applyNext(),
                    MigrationErrors::ofCaptureScript);
            if (script.isEmpty()) {
                return;
            }
            applied.accept(script.get());
        }
    }

    private <T> T withRetries(Change<T> change, Function<Exception, RuntimeException> explain) {
        long deadline = System.nanoTime() + retryFor.toNanos();
        for (int attempt = 1; ; attempt++) {
            long began = System.nanoTime();
            try (MigrationTransaction transaction = new MigrationTransaction(database)) {
                transaction.begin();
                T result = change.apply(transaction);
                transaction.commit();
                return result;
            } catch (SQLException | FlywayException e) {
                if (!MigrationErrors.isContention(e)) {
                    throw explain.apply(e);
                }
                if (System.nanoTime() - deadline >= 0) {
                    throw new IllegalStateException("the migration was rolled back, because other transactions kept a"
                            + " lock that it needs for " + retryFor.toSeconds()
                            + " s; end the oldest ones in pg_stat_activity, or migrate later");
                }
            }
            if (attempt % 10 == 1) {
                LOG.info("Another transaction holds a lock that the migration needs; trying again");
            }
            pause(Duration.ofNanos(System.nanoTime() - began));
        }
    }

    private static void pause(Duration attempt) {
        try {
            Thread.sleep(Math.max(MIN_PAUSE.toMillis(), PAUSE_FACTOR * attempt.toMillis()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the migration was interrupted and rolled back", e);
        }
    }
}
