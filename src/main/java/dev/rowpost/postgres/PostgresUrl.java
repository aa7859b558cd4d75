package dev.rowpost.postgres;

import dev.rowpost.api.ConfigurationException;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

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

    private static final String NUMERIC_ADDRESS =
            "|\\d{1,3}(\\.\\d{1,3}){3}|[\\p{XDigit}.]*:[\\p{XDigit}:.]*(%[\\w.-]+)?";

    /**
     * One of the servers.
     *
     * @param address its {@code hostaddr}, or an empty text
     */
    record Host(String name, String address, int port) {
        @Override
        public String toString() {
            return name + ":" + port;
        }
    }

    private final String text;
    private final ConnectionSettings settings;
    private final List<Host> hosts = new ArrayList<>();

    private PostgresUrl(String place, String text, ConnectionSettings settings) {
        this.text = text;
        this.settings = settings;
        String[] names =
                settings.get(settings.has("host") ? "host" : "hostaddr").split(",", -1);
        String[] addresses = settings.has("hostaddr")
                ? settings.get("hostaddr").split(",", -1)
                : ",".repeat(names.length - 1).split(",", -1);
        String[] ports = settings.get("port").split(",", -1);
        if (ports.length != 1 && ports.length != names.length) {
            throw new ConfigurationException(place + " must give one port, or one for each host");
        }
        if (addresses.length != names.length
                || !Stream.of(addresses).allMatch(address -> address.matches(NUMERIC_ADDRESS))) {
            throw new ConfigurationException(place + " must give hostaddr as one numeric address for each host");
        }
        for (int i = 0; i < names.length; i++) {
            String name = host(place, names[i].isEmpty() ? addresses[i] : names[i]);
            hosts.add(new Host(name, addresses[i], port(place, ports[ports.length == 1 ? 0 : i])));
        }
    }

    public static PostgresUrl parse(String place, String url) {
        return parse(place, url, System.getenv());
    }

    /**
     * Reads a URL. What it leaves out comes from libpq's service file, environment variables and password file.
     *
     * @param place where the URL was given, to begin an error's sentence
     * @throws ConfigurationException if it is malformed
     */
    public static PostgresUrl parse(String place, String url, Map<String, String> environment) {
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
                // An empty value is kept, so that an empty sslmode is refused and doesn't mean the weak default.
                given.put(sides[0], decode(sides[1]));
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
        return new PostgresUrl(place, url, new ConnectionSettings(place, given, namesAreSafe, environment));
    }

    /** Makes a new connection on each call, and gives up on a server that doesn't answer. */
    public DataSource dataSource() {
        return hostList();
    }

    HostListDataSource hostList() {
        return new HostListDataSource(settings, hosts);
    }

    /** The same for all URLs that name the same hosts and ports. */
    public Set<Host> server() {
        return hosts.stream()
                .map(host -> new Host(host.name().toLowerCase(Locale.ROOT), host.address(), host.port()))
                .collect(Collectors.toSet());
    }

    /** Whether a connection that was made for the other URL will do for this one. */
    public boolean sameLoginAs(PostgresUrl other) {
        return settings.sameAs(other.settings);
    }

    /** Whether both name the same hosts, in the same order, and the same database. */
    public boolean sameDatabaseAs(PostgresUrl other) {
        return hosts.equals(other.hosts) && settings.get("dbname").equals(other.settings.get("dbname"));
    }

    ConnectionSettings settings() {
        return settings;
    }

    /** The URL as it was given, for a sink's options. It may have a password, so never print it. */
    public String secretText() {
        return text;
    }

    /** The environment variables with which a program such as {@code pg_dump} logs in in the same way. */
    public Map<String, String> libpqVariables() {
        Map<String, String> variables = new LinkedHashMap<>();
        for (Keyword keyword : Keyword.ALL) {
            if (!keyword.variable().isEmpty() && settings.has(keyword.name())) {
                variables.put(keyword.variable(), settings.get(keyword.name()));
            }
        }
        // The service's settings are among the others by now.
        variables.remove("PGSERVICE");
        variables.put(
                "PGHOST",
                hosts.stream()
                        .map(host -> host.name().replaceAll("[\\[\\]]", ""))
                        .collect(Collectors.joining(",")));
        variables.put(
                "PGPORT",
                hosts.stream().map(host -> Integer.toString(host.port())).collect(Collectors.joining(",")));
        if (settings.get("targetServerType").matches("primary|master")) {
            variables.put("PGTARGETSESSIONATTRS", "primary");
        }
        return variables;
    }

    /** The URL without its password and parameters. */
    @Override
    public String toString() {
        String servers = hosts.stream().map(Host::toString).collect(Collectors.joining(","));
        return "postgresql://%s@%s/%s"
                .formatted(settings.get("user"), servers, settings.get("dbname"))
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
            given.put(name, decode(encoded));
        }
    }

    /** In a URL a plus sign stands for itself, and so does a percent sign that starts no escape. */
    private static String decode(String encoded) {
        String strict = encoded.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B");
        return URLDecoder.decode(strict, StandardCharsets.UTF_8);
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
