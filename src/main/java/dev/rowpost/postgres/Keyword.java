package dev.rowpost.postgres;

import dev.rowpost.api.ConfigurationException;
import java.util.List;
import java.util.Optional;

/**
 * One of libpq's connection keywords. {@link #ALL} has all those of PostgreSQL 18.
 *
 * @param variable the environment variable that stands in for it, or an empty text
 * @param driverName pgjdbc's name for it, or an empty text if Rowpost acts on it and not the driver
 * @param values a regular expression for the values that work
 * @param advice what to do about any other value
 */
record Keyword(String name, String variable, String driverName, String values, String advice) {
    private static final String SECONDS = "give a whole number of seconds";
    private static final String PASSWORD_INSTEAD =
            "Rowpost lacks this way to log in; use a password or a client certificate";

    static final List<Keyword> ALL = List.of(
            text("host", "PGHOST", "PGHOST"),
            text("hostaddr", "PGHOSTADDR", ""),
            text("port", "PGPORT", "PGPORT"),
            text("dbname", "PGDATABASE", "PGDBNAME"),
            text("user", "PGUSER", "user"),
            text("password", "PGPASSWORD", "password"),
            text("passfile", "PGPASSFILE", ""),
            text("service", "PGSERVICE", ""),
            text("options", "PGOPTIONS", "options"),
            text("application_name", "PGAPPNAME", "ApplicationName"),
            text("fallback_application_name", "", ""),
            new Keyword("connect_timeout", "PGCONNECT_TIMEOUT", "connectTimeout", "\\d{1,5}", SECONDS),
            oneOf(
                    "target_session_attrs",
                    "PGTARGETSESSIONATTRS",
                    "",
                    "any read-write read-only primary standby prefer-standby"),
            oneOf("load_balance_hosts", "PGLOADBALANCEHOSTS", "", "disable random"),
            oneOf("keepalives", "", "", "0 1"),
            new Keyword("keepalives_idle", "", "", "\\d{1,5}", SECONDS),
            new Keyword("keepalives_interval", "", "", "\\d{1,5}", SECONDS),
            new Keyword("keepalives_count", "", "", "\\d{1,2}", "give a number below 100"),
            text("tcp_user_timeout", "", ""),
            // TLS
            oneOf("sslmode", "PGSSLMODE", "sslmode", "disable allow prefer require verify-ca verify-full"),
            oneOf("requiressl", "PGREQUIRESSL", "", "0 1"),
            oneOf("sslnegotiation", "PGSSLNEGOTIATION", "sslNegotiation", "postgres direct"),
            text("sslrootcert", "PGSSLROOTCERT", "sslrootcert"),
            text("sslcert", "PGSSLCERT", "sslcert"),
            text("sslkey", "PGSSLKEY", "sslkey"),
            text("sslpassword", "", "sslpassword"),
            text("sslcrl", "PGSSLCRL", ""),
            refused("sslcrldir", "PGSSLCRLDIR", "put the lists in one file, and name it in sslcrl"),
            new Keyword(
                    "sslcertmode",
                    "PGSSLCERTMODE",
                    "",
                    "allow|disable",
                    "give allow or disable; to require a certificate, set clientcert in pg_hba.conf"),
            oneOf("sslsni", "PGSSLSNI", "", "1"),
            oneOf("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", "", "TLSv1 TLSv1.1 TLSv1.2 TLSv1.3"),
            oneOf("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", "", "TLSv1.2 TLSv1.3"),
            refused("sslkeylogfile", "", "remove it, and debug TLS with -Djavax.net.debug=ssl"),
            // Authentication
            text("require_auth", "PGREQUIREAUTH", "requireAuth"),
            oneOf("channel_binding", "PGCHANNELBINDING", "channelBinding", "disable prefer require"),
            oneOf("gssencmode", "PGGSSENCMODE", "gssEncMode", "disable allow prefer require"),
            text("krbsrvname", "PGKRBSRVNAME", "kerberosServerName"),
            text("gsslib", "PGGSSLIB", "gsslib"),
            oneOf("gssdelegation", "PGGSSDELEGATION", "", "0"),
            refused("scram_client_key", "", PASSWORD_INSTEAD),
            refused("scram_server_key", "", PASSWORD_INSTEAD),
            refused("oauth_issuer", "", PASSWORD_INSTEAD),
            refused("oauth_client_id", "", PASSWORD_INSTEAD),
            refused("oauth_client_secret", "", PASSWORD_INSTEAD),
            refused("oauth_scope", "", PASSWORD_INSTEAD),
            // The driver speaks protocol 3.0.
            oneOf("min_protocol_version", "PGMINPROTOCOLVERSION", "", "3.0"),
            oneOf("max_protocol_version", "PGMAXPROTOCOLVERSION", "", "3.0 3.2 latest"),
            new Keyword("replication", "", "", "false|off|no|0", "remove it, since Rowpost needs an ordinary session"),
            // These change nothing: texts are decoded for Java anyway, no supported server compresses, and libpq too
            // checks the peer only on a Unix socket.
            text("client_encoding", "PGCLIENTENCODING", ""),
            text("sslcompression", "PGSSLCOMPRESSION", ""),
            text("requirepeer", "PGREQUIREPEER", ""));

    /** Finds a keyword by libpq's name or by pgjdbc's. */
    static Optional<Keyword> named(String name) {
        return ALL.stream()
                .filter(keyword -> keyword.name.equals(name) || (!name.isEmpty() && keyword.driverName.equals(name)))
                .findFirst();
    }

    /** Never quotes the value, which may be a secret. */
    void check(String place, String value) {
        if (!value.matches(values)) {
            throw new ConfigurationException(place + " has a value for " + name + " that Rowpost can't use; " + advice);
        }
    }

    private static Keyword text(String name, String variable, String driverName) {
        return new Keyword(name, variable, driverName, "(?s).*", "");
    }

    static Keyword oneOf(String name, String variable, String driverName, String choices) {
        return new Keyword(
                name,
                variable,
                driverName,
                choices.replace(".", "\\.").replace(' ', '|'),
                "give " + (choices.contains(" ") ? "one of " : "") + choices.replace(" ", ", "));
    }

    private static Keyword refused(String name, String variable, String advice) {
        return new Keyword(name, variable, "", "", advice);
    }
}
