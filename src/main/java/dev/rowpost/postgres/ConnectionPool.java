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

/** HikariCP, set up to connect only on demand and to report a failed login at once. */
public final class ConnectionPool extends HikariDataSource {
    private static final long POLL_MILLIS = 25;

    public ConnectionPool(PostgresUrl url, String name, int maxSize) {
        super(config(url, name, maxSize));
    }

    private static HikariConfig config(PostgresUrl url, String name, int maxSize) {
        HikariConfig config = new HikariConfig();
        config.setDataSource(url.dataSource());
        config.setPoolName(name);
        config.setMaximumPoolSize(maxSize);
        config.setMinimumIdle(0);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(url.loginTimeout().toMillis());
        config.setValidationTimeout(1000);
        return config;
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
            long left = getConnectionTimeout() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
            long wait = pool.getActiveConnections() < getMaximumPoolSize() ? Math.min(POLL_MILLIS, left) : left;
            try {
                return pool.getConnection(wait);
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
}
