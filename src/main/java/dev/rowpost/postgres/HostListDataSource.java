package dev.rowpost.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.SocketException;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.postgresql.Driver;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLState;

/**
 * Tries a URL's hosts and each one's addresses as libpq does, and gives the driver one at a time. The driver could take the whole list, but then
 * it finds no host's password in the password file, and can't tell a standby from a read-only primary.
 */
final class HostListDataSource extends PGSimpleDataSource {
    private static final long serialVersionUID = 1L;

    /** How long a host that couldn't be reached is tried last, so that not every login waits for its timeout. */
    private static final long TRY_LAST_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final Driver DRIVER = new Driver();

    private transient volatile ConnectionSettings settings;
    private final transient List<PostgresUrl.Host> hosts;
    private final transient Map<PostgresUrl.Host, Long> failedAt = new ConcurrentHashMap<>();
    private volatile int addressCount;

    HostListDataSource(ConnectionSettings settings, List<PostgresUrl.Host> hosts) {
        this.settings = settings;
        this.hosts = hosts;
        addressCount = hosts.size();
    }

    /** Later logins use these settings, which must be for the same hosts and database. */
    void use(ConnectionSettings next) {
        settings = next;
    }

    /** How long logging in may take, over all the addresses that the hosts last had; zero for no limit. */
    Duration loginTimeLimit() {
        return Duration.ofSeconds(addressCount
                * Long.parseLong(settings.get(settings.has("loginTimeout") ? "loginTimeout" : "connect_timeout")));
    }

    @Override
    public Connection getConnection() throws SQLException {
        List<PostgresUrl.Host> order =
                new ArrayList<>(hosts.stream().flatMap(this::addressesOf).toList());
        addressCount = order.size();
        if (settings.get("load_balance_hosts").equals("random")
                || Boolean.parseBoolean(settings.get("loadBalanceHosts"))) {
            Collections.shuffle(order);
        }
        failedAt.values().removeIf(time -> System.nanoTime() - time > TRY_LAST_NANOS);
        order.sort(Comparator.comparing(Set.copyOf(failedAt.keySet())::contains));
        SQLException failure = null;
        for (String kind : kinds()) {
            for (PostgresUrl.Host host : order) {
                try {
                    return connect(host, kind);
                } catch (SQLException e) {
                    // A refused login ends the search, as in libpq.
                    if (PostgresErrors.mistake(e).isPresent()) {
                        throw e;
                    }
                    // What a server said tells more than an address with no server, such as localhost's IPv6 one.
                    if (failure == null || isNoServer(failure) || !isNoServer(e)) {
                        failure = e;
                    }
                }
            }
        }
        throw Objects.requireNonNull(failure);
    }

    private static boolean isNoServer(SQLException error) {
        return error.getCause() instanceof SocketException;
    }

    /** The driver tries only a name's first address. A user's socket factory or SOCKS proxy resolves names itself. */
    private Stream<PostgresUrl.Host> addressesOf(PostgresUrl.Host host) {
        if (!host.address().isEmpty()
                || settings.has("socketFactory")
                || !System.getProperty("socksProxyHost", "").isBlank()) {
            return Stream.of(host);
        }
        try {
            InetAddress[] addresses = InetAddress.getAllByName(host.name());
            return addresses.length == 1
                    ? Stream.of(host)
                    : Stream.of(addresses)
                            .map(address -> new PostgresUrl.Host(host.name(), address.getHostAddress(), host.port()));
        } catch (UnknownHostException e) {
            // The driver reports it in its turn.
            return Stream.of(host);
        }
    }

    /** The kinds of server that will do, best first. */
    private List<String> kinds() {
        String wanted = settings.get(settings.has("targetServerType") ? "targetServerType" : "target_session_attrs");
        return switch (wanted) {
            case "" -> List.of("any");
            case "prefer-standby" -> List.of("standby", "any");
            // The rest are pgjdbc's. Its "primary" means a server that takes writes.
            case "primary" -> List.of(settings.has("targetServerType") ? "read-write" : "primary");
            case "master" -> List.of("read-write");
            case "secondary", "slave" -> List.of("read-only");
            case "preferSecondary", "preferSlave" -> List.of("read-only", "any");
            case "preferPrimary" -> List.of("read-write", "any");
            default -> List.of(wanted);
        };
    }

    private Connection connect(PostgresUrl.Host host, String kind) throws SQLException {
        Connection connection;
        try {
            connection = Objects.requireNonNull(DRIVER.connect(
                    "jdbc:postgresql://" + host + "/" + URLEncoder.encode(settings.get("dbname"), UTF_8),
                    settings.driverProperties(host)));
        } catch (SQLException e) {
            failedAt.put(host, System.nanoTime());
            throw e;
        }
        try {
            if (!kind.equals("any") && !kindsOf(connection).contains(kind)) {
                throw new PSQLException(
                        "no host is a " + kind + " server, as the URL asks for; the last tried was " + host,
                        PSQLState.CONNECTION_UNABLE_TO_CONNECT);
            }
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    private List<String> kindsOf(Connection connection) throws SQLException {
        int usualTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, Integer.parseInt(settings.get("connect_timeout")) * 1000);
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.current_setting('transaction_read_only')::boolean")) {
            row.next();
            connection.setNetworkTimeout(Runnable::run, usualTimeout);
            return List.of(row.getBoolean(1) ? "standby" : "primary", row.getBoolean(2) ? "read-only" : "read-write");
        }
    }
}
