package dev.rowpost.postgres;

import java.io.EOFException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Reads a database error through whatever has wrapped it: jOOQ, Flyway or a pool. */
public final class PostgresErrors {
    private static final int MAX_CAUSES = 20;

    // Shutdown, crash, start-up, a dropped database, the session timeouts, and no free connection.
    private static final Set<String> LOST =
            Set.of("57P01", "57P02", "57P03", "57P04", "57P05", "25P03", "25P04", "53300");

    private PostgresErrors() {}

    /** The driver's own exception if there is one, else the outermost {@link SQLException}. */
    public static Optional<SQLException> find(Throwable error) {
        return first(error, PSQLException.class)
                .map(SQLException.class::cast)
                .or(() -> first(error, SQLException.class));
    }

    /** The fields of the error, if the server sent it. Its detail and context may hold row data. */
    public static Optional<ServerErrorMessage> fromServer(Throwable error) {
        return first(error, PSQLException.class).map(PSQLException::getServerErrorMessage);
    }

    /** The SQLSTATE, or an empty text. */
    public static String state(Throwable error) {
        return find(error).map(SQLException::getSQLState).orElse("");
    }

    /** The cause on one line, with the server's hint, and without the statement or the detail. */
    public static String message(Throwable error) {
        String text = fromServer(error)
                .map(server -> server.getMessage() + (server.getHint() == null ? "" : ". " + server.getHint()))
                .orElseGet(() -> clientMessage(error));
        return text.replaceAll("[\\s\\p{Cntrl}]+", " ").strip();
    }

    /** Whether other work was in the way: a lock timeout, a deadlock or a {@link BusyException}. */
    public static boolean isBusy(Throwable error) {
        return state(error).matches("55P03|40P01")
                || first(error, BusyException.class).isPresent();
    }

    /** Whether the connection is gone or couldn't be made, for a reason that may pass. */
    public static boolean isConnectionLoss(Throwable error) {
        String state = state(error);
        if (state.isEmpty()) {
            // A pool's own errors have no state.
            return first(error, SQLTransientConnectionException.class).isPresent()
                    || (find(error).isPresent() && message(error).equals("Connection is closed"));
        }
        return (state.startsWith("08") && mistake(error).isEmpty()) || LOST.contains(state);
    }

    /** The cause and the fix, if this is a failed login that waiting won't fix. */
    public static Optional<String> mistake(Throwable error) {
        Optional<String> badSetting =
                first(error, TlsSocketFactory.BadSetting.class).map(Throwable::getMessage);
        if (badSetting.isPresent()) {
            return badSetting;
        }
        String message = message(error).replaceFirst("\\.$", "");
        String password = "put it in the URL, in PGPASSWORD or in ~/.pgpass";
        String state = state(error);
        if (state.equals("08004") && message.contains("password")) {
            return Optional.of("the server wants a password; " + password);
        }
        // PgBouncer reports every refused login as a protocol violation.
        boolean pooler = state.equals("08P01");
        if (state.equals("28P01") || (pooler && message.contains("authentication failed"))) {
            return Optional.of(message + "; check the user's name and the password, and " + password);
        }
        if (state.equals("28000") || (pooler && message.startsWith("no such user"))) {
            return Optional.of(message + "; check the user in the URL, and that pg_hba.conf lets it in");
        }
        if (state.equals("3D000") || (pooler && message.startsWith("no such database"))) {
            return Optional.of(message + "; create it, or correct the database's name in the URL");
        }
        if (state.equals("42501") && message.startsWith("permission denied for database")) {
            return Optional.of(message + "; grant the user CONNECT on it, and CREATE if it is to run migrate");
        }
        boolean certificate = state.startsWith("08")
                && (first(error, GeneralSecurityException.class).isPresent()
                        || message.contains("certificate")
                        || message.contains("hostnameverifier"));
        if (certificate || (state.equals("08004") && message.contains("SSL"))) {
            return Optional.of(message + "; check sslmode and sslrootcert in the URL");
        }
        return Optional.empty();
    }

    private static String clientMessage(Throwable error) {
        if (find(error).isEmpty()) {
            return Objects.requireNonNullElse(
                    error.getMessage(), error.getClass().getSimpleName());
        }
        return first(error, UnknownHostException.class)
                .map(unknown -> "the host " + unknown.getMessage() + " is unknown")
                .or(() -> first(error, SocketTimeoutException.class).map(timeout -> "the server didn't answer in time"))
                .or(() -> first(error, EOFException.class).map(end -> "the server closed the connection"))
                .or(() -> find(error).map(SQLException::getMessage))
                .orElse("the driver gave no reason");
    }

    private static <T> Optional<T> first(Throwable error, Class<T> type) {
        List<Throwable> chain = Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
        return chain.stream().filter(type::isInstance).map(type::cast).findFirst();
    }
}
