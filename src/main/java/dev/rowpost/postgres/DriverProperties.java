package dev.rowpost.postgres;

import static java.util.Map.entry;

import dev.rowpost.api.ConfigurationException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.postgresql.PGProperty;

/** Turns a URL's parameters, under libpq's names or pgjdbc's, into pgjdbc's properties with Rowpost's defaults. */
final class DriverProperties {
    private static final Map<String, String> VARIABLES = Map.of(
            "PGHOST", "host",
            "PGPORT", "port",
            "PGDATABASE", "dbname",
            "PGUSER", "user",
            "PGPASSWORD", "password",
            "PGSSLMODE", "sslmode",
            "PGSSLROOTCERT", "sslrootcert",
            "PGSSLCERT", "sslcert",
            "PGSSLKEY", "sslkey",
            "PGCONNECT_TIMEOUT", "connect_timeout");
    private static final Map<String, String> RENAMED = Map.ofEntries(
            entry("host", "PGHOST"),
            entry("port", "PGPORT"),
            entry("dbname", "PGDBNAME"),
            entry("application_name", "ApplicationName"),
            entry("channel_binding", "channelBinding"),
            entry("connect_timeout", "connectTimeout"),
            entry("gssencmode", "gssEncMode"),
            entry("krbsrvname", "kerberosServerName"),
            entry("require_auth", "requireAuth"),
            entry("sslnegotiation", "sslNegotiation"));
    private static final Map<String, String> SERVER_TYPES = Map.of(
            "any", "any",
            "read-write", "primary",
            "primary", "primary",
            "read-only", "secondary",
            "standby", "secondary",
            "prefer-standby", "preferSecondary");

    // The driver always speaks UTF-8, and Rowpost finds a dead connection by its own timeouts.
    private static final Set<String> NEEDLESS = Set.of(
            "client_encoding",
            "fallback_application_name",
            "keepalives",
            "keepalives_count",
            "keepalives_idle",
            "keepalives_interval",
            "tcp_user_timeout");
    private static final Set<PGProperty> SECONDS =
            Set.of(PGProperty.CONNECT_TIMEOUT, PGProperty.LOGIN_TIMEOUT, PGProperty.SOCKET_TIMEOUT);
    private static final Set<PGProperty> CHOICES =
            Set.of(PGProperty.SSL_MODE, PGProperty.CHANNEL_BINDING, PGProperty.GSS_ENC_MODE);

    private final String place;
    private final boolean namesAreSafe;
    private final Map<PGProperty, String> properties = new EnumMap<>(PGProperty.class);

    DriverProperties(String place, boolean namesAreSafe) {
        this.place = place;
        this.namesAreSafe = namesAreSafe;
    }

    Map<PGProperty, String> of(Map<String, String> given, Map<String, String> environment) {
        properties.put(PGProperty.USER, System.getProperty("user.name", "postgres"));
        properties.put(PGProperty.APPLICATION_NAME, "rowpost");
        properties.put(PGProperty.CONNECT_TIMEOUT, "10");
        properties.put(PGProperty.TCP_KEEP_ALIVE, "true");
        // Sends the application's name at login, and not by a SET that a pooler would pass to other clients.
        properties.put(PGProperty.ASSUME_MIN_SERVER_VERSION, "10");
        // PgBouncer before 1.21 loses named statements between transactions.
        properties.put(PGProperty.PREPARE_THRESHOLD, "0");
        VARIABLES.forEach((variable, name) -> {
            String value = environment.getOrDefault(variable, "");
            if (!value.isEmpty() && !given.containsKey(name)) {
                set(name, value);
            }
        });
        given.forEach(this::set);
        // TextRows sends its arrays in binary, which every server and pooler takes.
        properties.remove(PGProperty.PREFER_QUERY_MODE);
        properties.remove(PGProperty.BINARY_TRANSFER_DISABLE);
        properties.merge(PGProperty.BINARY_TRANSFER_ENABLE, "TEXT_ARRAY", (theirs, ours) -> theirs + "," + ours);
        if (properties.remove(PGProperty.SSL_ROOT_CERT, "system")) {
            properties.put(PGProperty.SSL_FACTORY, "org.postgresql.ssl.DefaultJavaSSLFactory");
            properties.put(PGProperty.SSL_MODE, "verify-full");
        }
        properties.putIfAbsent(PGProperty.PG_HOST, "localhost");
        properties.putIfAbsent(PGProperty.PG_PORT, "5432");
        properties.putIfAbsent(PGProperty.PG_DBNAME, properties.getOrDefault(PGProperty.USER, ""));
        long hosts = properties.getOrDefault(PGProperty.PG_HOST, "").split(",", -1).length;
        long each = Long.parseLong(properties.getOrDefault(PGProperty.CONNECT_TIMEOUT, "0"));
        properties.putIfAbsent(PGProperty.LOGIN_TIMEOUT, Long.toString(each * hosts));
        return properties;
    }

    private void set(String name, String value) {
        if (name.equals("target_session_attrs")) {
            requireOneOf(name, value, SERVER_TYPES.keySet());
            properties.put(PGProperty.TARGET_SERVER_TYPE, SERVER_TYPES.getOrDefault(value, "any"));
        } else if (!NEEDLESS.contains(name)) {
            PGProperty property = PGProperty.forName(RENAMED.getOrDefault(name, name));
            if (property == null) {
                throw new ConfigurationException(place + " has an unknown parameter"
                        + (namesAreSafe && name.matches("\\w{1,40}") ? ", " + name : "")
                        + "; remove it, or write & in a value as %26");
            }
            if (SECONDS.contains(property) && !value.matches("\\d{1,5}")) {
                throw new ConfigurationException(place + " must give " + name + " as a whole number of seconds");
            }
            String[] choices = property.getChoices();
            if (CHOICES.contains(property) && choices != null) {
                requireOneOf(name, value, Set.copyOf(List.of(choices)));
            }
            properties.put(property, value);
        }
    }

    private void requireOneOf(String name, String value, Set<String> choices) {
        if (!choices.contains(value)) {
            throw new ConfigurationException(
                    place + " must give " + name + " as one of " + String.join(", ", new TreeSet<>(choices)));
        }
    }
}
