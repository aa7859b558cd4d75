package dev.rowpost.postgres;

import dev.rowpost.api.ConfigurationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.postgresql.PGProperty;
import org.slf4j.LoggerFactory;

/**
 * A connection's settings under libpq's keywords. As in libpq, each comes from the URL, or else from the service file,
 * or else from the environment. Parameters that only pgjdbc has keep its names.
 */
final class ConnectionSettings {
    /** pgjdbc's parameters that Rowpost reads itself. */
    private static final List<Keyword> DRIVER_KEYWORDS = List.of(
            Keyword.oneOf("ssl", "", "", "true false"),
            Keyword.oneOf(
                    "targetServerType",
                    "",
                    "",
                    "any primary master secondary slave preferSecondary preferSlave preferPrimary"),
            new Keyword("loginTimeout", "", "", "\\d{1,5}", "give a whole number of seconds"),
            new Keyword("socketTimeout", "", "", "\\d{1,5}", "give a whole number of seconds"));

    private final String place;
    private final LibpqFiles files;
    private final Map<String, String> values = new HashMap<>();

    /** {@code namesAreSafe} is false if what looks like a parameter's name may be part of a password. */
    ConnectionSettings(String place, Map<String, String> url, boolean namesAreSafe, Map<String, String> environment) {
        this.place = place;
        files = new LibpqFiles(environment);
        add(place, url, namesAreSafe);
        String service = values.getOrDefault("service", environment.getOrDefault("PGSERVICE", ""));
        if (!service.isEmpty()) {
            add("the service file", files.service(service), true);
        }
        for (Keyword keyword : Keyword.ALL) {
            String value = environment.getOrDefault(keyword.variable(), "");
            if (!value.isEmpty()) {
                add(keyword.variable(), Map.of(keyword.name(), value), true);
            }
        }
        values.putIfAbsent("user", System.getProperty("user.name", "postgres"));
        values.putIfAbsent("dbname", get("user"));
        values.putIfAbsent("application_name", values.getOrDefault("fallback_application_name", "rowpost"));
        values.putIfAbsent("connect_timeout", "10");
        resolveTls(url.containsKey("sslmode"), environment.getOrDefault("SSL_CERT_FILE", ""));
        DriverVersion.requireSupport(place, this, DriverVersion.inUse());
        if (has("socketFactory")) {
            refuseBeside("socketFactory", TcpSocketFactory.KEYWORDS);
        }
        if (has("tcp_user_timeout") && !get("tcp_user_timeout").equals("0")) {
            LoggerFactory.getLogger(ConnectionSettings.class)
                    .warn(
                            "{} sets tcp_user_timeout, which Java can't apply; remove it, since claim_timeout ends a wait for a silent server",
                            place);
        }
    }

    /** The value, or an empty text. */
    String get(String name) {
        return values.getOrDefault(name, "");
    }

    boolean has(String name) {
        return values.containsKey(name);
    }

    /** Whether a login with the other settings gives the same kind of session. */
    boolean sameAs(ConnectionSettings other) {
        return values.equals(other.values);
    }

    /** The driver's properties for one host. Rowpost's socket factories read libpq's keywords from them too. */
    Properties driverProperties(PostgresUrl.Host host) {
        Properties properties = new Properties();
        properties.put("tcpKeepAlive", Boolean.toString(!get("keepalives").equals("0")));
        properties.put("loginTimeout", get("connect_timeout"));
        // Sends the application's name at login, and not by a SET that a pooler would pass to other clients.
        properties.put("assumeMinServerVersion", "10");
        // PgBouncer before 1.21 loses named statements between transactions.
        properties.put("prepareThreshold", "0");
        if (!leavesTlsToDriver()) {
            properties.put("sslfactory", TlsSocketFactory.class.getName());
        }
        if (!host.address().isEmpty() || TcpSocketFactory.KEYWORDS.stream().anyMatch(this::has)) {
            properties.put("socketFactory", TcpSocketFactory.class.getName());
        }
        values.forEach((name, value) -> properties.put(
                Keyword.named(name)
                        .map(Keyword::driverName)
                        .filter(known -> !known.isEmpty())
                        .orElse(name),
                value));
        properties.put("hostaddr", host.address());
        // HostListDataSource chooses the host, so the driver must not.
        List.of("PGHOST", "PGPORT", "service", "replication", "targetServerType")
                .forEach(properties::remove);
        // TextRows sends its arrays in binary, which every server and pooler takes.
        List.of("preferQueryMode", "binaryTransferDisable").forEach(properties::remove);
        properties.merge("binaryTransferEnable", "TEXT_ARRAY", (theirs, ours) -> theirs + "," + ours);
        if (!has("password")) {
            // An empty password keeps the driver from trying ~/.pgpass in place of the file that was named.
            files.password(get("passfile"), host, get("dbname"), get("user"))
                    .or(() -> has("passfile") ? Optional.of("") : Optional.empty())
                    .ifPresent(password -> properties.put("password", password));
        }
        return properties;
    }

    /** Keeps the values that an earlier source has given. */
    private void add(String source, Map<String, String> given, boolean namesAreSafe) {
        Map<String, String> added = new HashMap<>();
        given.forEach((name, value) -> {
            Optional<Keyword> keyword = Keyword.named(name)
                    .or(() -> DRIVER_KEYWORDS.stream()
                            .filter(known -> known.name().equals(name))
                            .findFirst());
            if (keyword.isEmpty() && PGProperty.forName(name) == null) {
                throw new ConfigurationException(source + " has an unknown parameter"
                        + (namesAreSafe && name.matches("\\w{1,40}") ? ", " + name : "")
                        + "; remove it, or write & in a value as %26");
            }
            String key = keyword.map(Keyword::name).orElse(name);
            if (!has(key)) {
                keyword.ifPresent(known -> known.check(source, value));
                added.put(key, value);
            }
        });
        if (added.getOrDefault("requiressl", "").equals("1") && !has("sslmode")) {
            added.putIfAbsent("sslmode", "require");
        }
        added.values().removeIf(String::isEmpty);
        values.putAll(added);
    }

    /** Works out the effective {@code sslmode}, and fills in libpq's default files where they exist. */
    private void resolveTls(boolean urlHasMode, String systemCertificates) {
        boolean optional = get("sslmode").matches("|disable|allow|prefer");
        if (get("sslrootcert").equals("system") || (get("ssl").equals("true") && optional && !urlHasMode)) {
            values.put("sslmode", "verify-full");
            optional = false;
        }
        if (!systemCertificates.isEmpty() && !leavesTlsToDriver()) {
            values.replace("sslrootcert", "system", systemCertificates);
        }
        if (optional && get("sslnegotiation").equals("direct")) {
            throw new ConfigurationException(
                    place + " has sslnegotiation=direct, which needs sslmode=require or above; add that");
        }
        if (has("ssl_max_protocol_version")
                && get("ssl_min_protocol_version").compareTo(get("ssl_max_protocol_version")) > 0) {
            throw new ConfigurationException(
                    place + " has ssl_min_protocol_version above ssl_max_protocol_version; change one");
        }
        if (leavesTlsToDriver()) {
            refuseBeside(
                    has("sslfactory") ? "sslfactory" : "sslpasswordcallback",
                    List.of("sslcrl", "sslcertmode", "ssl_min_protocol_version", "ssl_max_protocol_version"));
            if (get("sslfactory").endsWith(".NonValidatingFactory")
                    && (has("sslrootcert") || get("sslmode").startsWith("verify"))) {
                throw new ConfigurationException(
                        place
                                + " asks for the server's certificate to be checked, but its sslfactory checks none; remove sslfactory");
            }
        } else {
            if (!optional) {
                defaultTo("sslrootcert", "root.crt");
            }
            defaultTo("sslcrl", "root.crl");
            defaultTo("sslcert", "postgresql.crt");
            defaultTo("sslkey", "postgresql.key");
            defaultTo("sslkey", "postgresql.pk8");
        }
        if (get("sslmode").equals("require") && has("sslrootcert")) {
            values.put("sslmode", "verify-ca");
        }
    }

    private boolean leavesTlsToDriver() {
        return has("sslfactory") || has("sslpasswordcallback");
    }

    private void defaultTo(String name, String file) {
        files.tlsFile(file).ifPresent(path -> values.putIfAbsent(name, path.toString()));
    }

    private void refuseBeside(String factory, List<String> names) {
        for (String name : names) {
            if (has(name)) {
                throw new ConfigurationException(
                        place + " has " + factory + ", with which " + name + " would have no effect; remove one");
            }
        }
    }
}
