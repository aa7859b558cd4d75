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
    static final Duration RETRY_FOR = Duration.ofMinutes(2);

    /** Lets the writers that queued behind one attempt catch up before the next. */
    static final Duration MIN_PAUSE = Duration.ofSeconds(1);

    /** The pause is this many times as long as the attempt before it. */
    private static final int PAUSE_FACTOR = 3;

    /** Lets a writer that waited for one step finish, before the next step locks another of its tables. */
    static final Duration BETWEEN_STEPS = Duration.ofMillis(50);

    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(250);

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

    /** Logs one line, and returns how many migrations were applied. */
    public static int migrate(DataSource database) {
        Result result = new Migrator(database).upgrade();
        LOG.info("Schema rowpost is at version {}; scripts applied: {}", result.after(), result.applied());
        return result.applied();
    }

    /** Applies Rowpost's own scripts. If it fails or is killed, the next call goes on where it stopped. */
    public Result upgrade() {
        Upgrade.Progress progress = advance();
        int before = progress.before();
        int applied = progress.applied();
        long waitingSince = System.nanoTime();
        while (progress.nextStep() != null) {
            Upgrade.Progress last = progress;
            sleep(last.waitsFor() == null ? BETWEEN_STEPS : BETWEEN_CHECKS);
            progress = advance();
            applied += progress.applied();
            if (progress.waitsFor() == null) {
                waitingSince = System.nanoTime();
            } else if (System.nanoTime() - waitingSince >= retryFor.toNanos()) {
                throw new IllegalStateException("the upgrade is unfinished, because it waited " + retryFor.toSeconds()
                        + " s for " + progress.waitsFor() + "; end them, and migrate again");
            } else if (last.waitsFor() == null) {
                LOG.info("Waiting for {}", progress.waitsFor());
            }
            if (progress.nextStep() != null && !progress.nextStep().equals(last.nextStep())) {
                LOG.info("Next step of the upgrade: {}", progress.nextStep());
            }
        }
        return new Result(before, Math.max(before, release.version()), applied);
    }

    /** Runs the upgrade's next transaction. */
    Upgrade.Progress advance() {
        return withRetries(transaction -> new Upgrade(release, transaction).advance(), MigrationErrors::ofUpgrade);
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
                    throw new IllegalStateException(
                            "the migration's last transaction was rolled back, because other transactions kept a"
                                    + " lock that it needs for " + retryFor.toSeconds()
                                    + " s; end the oldest ones in pg_stat_activity, where autovacuum may be one, or wait, and migrate again");
                }
            }
            if (attempt % 10 == 1) {
                LOG.info("Another transaction holds a lock that the migration needs; trying again");
            }
            sleep(Duration.ofNanos(Math.max(MIN_PAUSE.toNanos(), PAUSE_FACTOR * (System.nanoTime() - began))));
        }
    }

    private static void sleep(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the migration was interrupted; migrate again", e);
        }
    }
}
