package dev.rowpost.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Connection pools, for the command line. */
public final class Pools {
    private Pools() {}

    /** Returns a pool of at most {@code size} connections, which makes none until one is asked for. */
    public static HikariDataSource open(PostgresUrl url, String name, int size) {
        HikariConfig config = new HikariConfig();
        config.setDataSource(url.dataSource());
        config.setPoolName(name);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(url.loginTimeout().toMillis());
        config.setValidationTimeout(1000);
        return new Pool(config, url.dataSource());
    }

    /** HikariCP retries a refused login until its timeout. A wrong password should be reported at once. */
    private static final class Pool extends HikariDataSource {
        private final DataSource direct;
        private volatile boolean reached;

        Pool(HikariConfig config, DataSource direct) {
            super(config);
            this.direct = direct;
        }

        @Override
        public Connection getConnection() throws SQLException {
            if (!reached && !isClosed()) {
                direct.getConnection().close();
                reached = true;
            }
            return super.getConnection();
        }
    }
}
