package dev.rowpost.postgres;

import dev.rowpost.api.ConfigurationException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Where a database is and how to log in, from a libpq or a JDBC URL. The driver's own parser is not given the user's
 * text, because it logs a malformed URL whole, password included.
 */
public final class PostgresUrl {
    private static final int MAX_LENGTH = 8192;
    private static final String HOST = "(\\[[0-9A-Fa-f:.]++(?:%[\\w.-]++)?]|[\\p{L}\\p{N}_.%-]*+)(?::(\\d*+))?";
    private static final Pattern ONE_HOST = Pattern.compile(HOST);

    // The login ends at the first @ that leaves a well-formed rest, so a password needs no escapes but for %.
    private static final Pattern URL = Pattern.compile(
            "(?<jdbc>jdbc:)?postgres(?:ql)?://(?:(?<login>.*?)@)??(?<hosts>" + HOST + "(?:," + HOST + "){0,31})"
                    + "(?:/(?<database>[^/?@]*+))?(?:\\?(?<query>(?:\\w++=.*+)?))?",
            Pattern.CASE_INSENSITIVE);

    private final Map<PGProperty, String> properties;
    private final List<String> hosts = new ArrayList<>();
    private final List<Integer> ports = new ArrayList<>();

    private PostgresUrl(String place, Map<PGProperty, String> properties) {
        this.properties = properties;
        String[] names = property(PGProperty.PG_HOST).split(",", -1);
        String[] numbers = property(PGProperty.PG_PORT).split(",", -1);
        if (numbers.length != 1 && numbers.length != names.length) {
            throw new ConfigurationException(place + " must give one port, or one for each host");
        }
        for (int i = 0; i < names.length; i++) {
            hosts.add(host(place, names[i]));
            ports.add(port(place, numbers[numbers.length == 1 ? 0 : i]));
        }
    }

    /**
     * Reads a URL. What it leaves out comes from libpq's environment variables, and the password from
     * {@code .pgpass} after that.
     *
     * @param place where the URL was given, to begin an error's sentence
     * @throws ConfigurationException if it is malformed
     */
    public static PostgresUrl parse(String place, String url) {
        if (url.length() > MAX_LENGTH) {
            throw new ConfigurationException(place + " is longer than " + MAX_LENGTH + " characters; give a URL");
        }
        Matcher parts = URL.matcher(url.strip().replaceFirst("^jdbc:postgresql:(?!//)/?", "jdbc:postgresql:///"));
        if (!parts.matches()) {
            throw new ConfigurationException(place + " is not a PostgreSQL URL; write it as"
                    + " postgresql://user:password@host:5432/database or jdbc:postgresql://host:5432/database");
        }
        Map<String, String> given = new LinkedHashMap<>();
        String[] login = Objects.requireNonNullElse(parts.group("login"), "").split(":", 2);
        put(given, "user", login[0]);
        put(given, "password", login.length > 1 ? login[1] : null);
        putHosts(given, parts.group("hosts"));
        put(given, "dbname", parts.group("database"));
        String query = Objects.requireNonNullElse(parts.group("query"), "");
        for (String pair : query.split("&", -1)) {
            String[] sides = (parts.group("jdbc") == null ? pair : pair.replace('+', ' ')).split("=", 2);
            if (sides.length == 2) {
                put(given, sides[0], sides[1]);
            } else if (!pair.isEmpty()) {
                throw new ConfigurationException(
                        place + " has a parameter with no value; write name=value, and & in a value as %26");
            }
        }
        // These names are printed, and with a wrong separator they would hold the rest of the URL.
        if (Stream.of("user", "dbname")
                .anyMatch(name -> given.getOrDefault(name, "").matches("(?is).*password=.*"))) {
            throw new ConfigurationException(
                    place + " has a parameter in the wrong place; write ? before the first, and & between them");
        }
        // After a password or before an @, what looks like a parameter's name may be part of the secret.
        boolean namesAreSafe = !query.contains("@") && !query.contains("password=");
        return new PostgresUrl(place, new DriverProperties(place, namesAreSafe).of(given, System.getenv()));
    }

    /** Makes a new connection on each call, and gives up on a server that doesn't answer. */
    public DataSource dataSource() {
        PGSimpleDataSource source = new PGSimpleDataSource();
        properties.forEach((property, value) -> {
            switch (property) {
                case PG_HOST -> source.setServerNames(hosts.toArray(String[]::new));
                case PG_PORT ->
                    source.setPortNumbers(ports.stream().mapToInt(port -> port).toArray());
                case PG_DBNAME -> source.setDatabaseName(value);
                case USER -> source.setUser(value);
                case PASSWORD -> source.setPassword(value);
                default -> source.setProperty(property, value);
            }
        });
        return source;
    }

    /** The database's name. */
    public String database() {
        return property(PGProperty.PG_DBNAME);
    }

    /** How long logging in may take, over all hosts; zero for no limit. */
    Duration loginTimeout() {
        return Duration.ofSeconds(Long.parseLong(property(PGProperty.LOGIN_TIMEOUT)));
    }

    String property(PGProperty property) {
        return properties.getOrDefault(property, "");
    }

    /** The URL without its password and parameters. */
    @Override
    public String toString() {
        List<String> servers = new ArrayList<>();
        for (int i = 0; i < hosts.size(); i++) {
            servers.add(hosts.get(i) + ":" + ports.get(i));
        }
        return "postgresql://%s@%s/%s"
                .formatted(property(PGProperty.USER), String.join(",", servers), database())
                .replaceAll("\\p{Cntrl}", " ");
    }

    private static void putHosts(Map<String, String> given, String list) {
        List<String> names = new ArrayList<>();
        List<String> numbers = new ArrayList<>();
        for (String entry : list.split(",", -1)) {
            Matcher host = ONE_HOST.matcher(entry);
            if (host.matches()) {
                names.add(host.group(1));
                numbers.add(Objects.requireNonNullElse(host.group(2), ""));
            }
        }
        put(given, "host", String.join(",", names));
        put(given, "port", String.join(",", numbers));
    }

    private static void put(Map<String, String> given, String name, @Nullable String encoded) {
        if (encoded != null && !encoded.isEmpty()) {
            // In a URL a plus sign stands for itself, and so does a percent sign that starts no escape.
            String strict = encoded.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B");
            given.put(name, URLDecoder.decode(strict, StandardCharsets.UTF_8));
        }
    }

    private static String host(String place, String name) {
        if (name.startsWith("/") || name.startsWith("@")) {
            throw new ConfigurationException(
                    place + " leads to a Unix socket, and Rowpost connects by TCP; give a host such as localhost");
        }
        String host = name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name;
        if (!ONE_HOST.matcher(host).matches()) {
            throw new ConfigurationException(place + " has a malformed host; give a name or an address");
        }
        return host.isEmpty() ? "localhost" : host;
    }

    private static int port(String place, String text) {
        int port = text.isEmpty() ? 5432 : text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
        if (port < 1 || port > 65_535) {
            throw new ConfigurationException(place + " has a bad port; give a number from 1 to 65535");
        }
        return port;
    }
}
