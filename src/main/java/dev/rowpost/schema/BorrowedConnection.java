package dev.rowpost.schema;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Gives Flyway a connection whose transaction it can't commit. Otherwise Flyway commits several times over two
 * connections and sets session state in between, which a transaction pooler would hand to other clients.
 */
final class BorrowedConnection implements InvocationHandler {
    private final Connection connection;
    private boolean rolledBack;

    BorrowedConnection(Connection connection) {
        this.connection = connection;
    }

    DataSource asDataSource() {
        Connection borrowed = (Connection)
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Connection.class}, this);
        return new PGSimpleDataSource() {
            private static final long serialVersionUID = 1L;

            @Override
            public Connection getConnection() {
                return borrowed;
            }
        };
    }

    /** A rollback releases the migration's lock, so nothing that ran after it may be committed. */
    boolean wasRolledBack() {
        return rolledBack;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        String name = method.getName();
        if (name.equals("commit") || name.equals("setAutoCommit") || name.equals("close")) {
            return null;
        }
        rolledBack |= name.equals("rollback");
        try {
            return method.invoke(connection, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
