package dev.rowpost.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.postgresql.PGConnection;

/**
 * HikariCP, set up to connect only on demand, to report a failed login at once, and to keep no read-only connection.
 */
public final class ConnectionPool extends HikariDataSource {
    private static final long POLL_MILLIS = 25;

    /** Keeps a worker from logging in anew for every poll of a server that stays read-only. */
    private static final long EVICTION_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final HostListDataSource hosts;
    private volatile long evictedAt = System.nanoTime() - EVICTION_INTERVAL_NANOS;

    public ConnectionPool(PostgresUrl url, String name, int maxSize) {
        this(url.hostList(), name, maxSize);
    }

    private ConnectionPool(HostListDataSource hosts, String name, int maxSize) {
        super(config(hosts, name, maxSize));
        this.hosts = hosts;
    }

    private static HikariConfig config(HostListDataSource hosts, String name, int maxSize) {
        HikariConfig config = new HikariConfig();
        config.setDataSource(hosts);
        config.setPoolName(name);
        config.setMaximumPoolSize(maxSize);
        config.setMinimumIdle(0);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(hosts.loginTimeLimit().toMillis());
        config.setValidationTimeout(1000);
        return config;
    }

    /** Goes over to another URL of the same database. A connection that is in use is replaced when it is returned. */
    public void logInAs(PostgresUrl url) {
        hosts.use(url.settings());
        getHikariPoolMXBean().softEvictConnections();
    }

    /**
     * HikariCP retries a failed login until its timeout. This waits in short steps instead, and gives up when a login
     * fails and the pool has no other connection to wait for.
     */
    @Override
    public Connection getConnection() throws SQLException {
        HikariPool pool = (HikariPool) getHikariPoolMXBean();
        long start = System.nanoTime();
        // Each timeout has the pool's last failure as its cause. The first may be from an earlier outage, so wait for a
        // second.
        Set<Throwable> failures = new HashSet<>();
        while (!isClosed()) {
            long limit = Math.max(getConnectionTimeout(), hosts.loginTimeLimit().toMillis());
            long left = limit - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
            long wait = pool.getActiveConnections() < getMaximumPoolSize() ? Math.min(POLL_MILLIS, left) : left;
            try {
                return replaceLaterIfReadOnly(pool.getConnection(wait));
            } catch (SQLTransientConnectionException e) {
                if (e.getCause() != null) {
                    failures.add(e.getCause());
                }
                if (wait == left || (failures.size() > 1 && pool.getTotalConnections() == 0)) {
                    throw e;
                }
            }
        }
        return super.getConnection();
    }

    /**
     * After a failover the address can lead for a moment to the old primary. Its connections stay healthy, and an idle
     * worker's reads raise no error on them.
     */
    private Connection replaceLaterIfReadOnly(Connection connection) throws SQLException {
        if (isReadOnly(connection) && System.nanoTime() - evictedAt >= EVICTION_INTERVAL_NANOS) {
            evictedAt = System.nanoTime();
            // HikariCP closes the idle connections now, and the others when they are returned.
            getHikariPoolMXBean().softEvictConnections();
        }
        return connection;
    }

    /** The server reports these two settings by itself, so the check is free. */
    static boolean isReadOnly(Connection connection) throws SQLException {
        PGConnection driver = connection.unwrap(PGConnection.class);
        return "on".equals(driver.getParameterStatus("in_hot_standby"))
                || "on".equals(driver.getParameterStatus("default_transaction_read_only"));
    }
}
