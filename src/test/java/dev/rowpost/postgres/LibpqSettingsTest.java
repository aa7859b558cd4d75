package dev.rowpost.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.Rowpost;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.postgres.PostgresSinkProvider;
import dev.rowpost.testing.Certificates;
import dev.rowpost.testing.Programs;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Gives each URL to psql and to Rowpost, on a server with real certificates. In a URL, ~ stands for their folder. */
class LibpqSettingsTest {
    @AutoClose
    private static final Scratch SCRATCH = new Scratch();

    private static Path bin;
    private static Path folder;
    private static Database database;

    @BeforeAll
    static void startServer() throws IOException {
        bin = Programs.server();
        folder = Files.createDirectory(SCRATCH.path("tls"));
        Certificates files = new Certificates(folder);
        files.issue("rsa", "certified", Certificates.RSA);
        files.issue("ec", "certified", Certificates.EC);
        files.shell("""
      openssl rsa -traditional -in rsa.key -out pkcs1.key
      cp rsa.key public.key; chmod 644 public.key
      openssl ec -in ec.key -out sec1.key
      openssl pkcs8 -topk8 -in rsa.key -passout pass:phrase -out encrypted.key
      openssl pkcs8 -topk8 -nocrypt -in rsa.key -outform DER -out der.key
      openssl rsa -traditional -aes128 -in rsa.key -passout pass:phrase -out old.key
      printf '[ca]\\ndefault_ca=ours\\n[ours]\\ndatabase=index\\ndefault_md=sha256\\n' >ca.conf; touch index
      ca='openssl ca -config ca.conf -cert ca.crt -keyfile ca.key'
      $ca -gencrl -crldays 2 -out empty.crl; $ca -revoke server.crt; $ca -gencrl -crldays 2 -out revoked.crl
      printf 'host all postgres all trust\\nhostssl all certified all cert\\nhost all ann all scram-sha-256\\n' >hba
      printf '127.0.0.1:1:*:ann:wrong\\n127.0.0.1:*:*:ann:pass\\\\:word\\n' >passwords
      mkdir -p home/.postgresql; cp other.crt home/.postgresql/root.crt; cp passwords home/.pgpass
      """);
        database = new Server(
                        SCRATCH,
                        bin,
                        "fsync=off",
                        "ssl=on",
                        "hba_file=" + files.path("hba"),
                        "ssl_cert_file=" + files.path("server.crt"),
                        "ssl_key_file=" + files.path("server.key"),
                        "ssl_ca_file=" + files.path("ca.crt"),
                        "ssl_max_protocol_version=TLSv1.2")
                .postgres();
        database.run("CREATE ROLE certified LOGIN SUPERUSER; CREATE ROLE ann LOGIN PASSWORD 'pass:word'");
        Files.writeString(
                files.path("services"),
                "[prod]\nuser=ann\npassword=pass:word\nsslmode=verify-full\nsslrootcert=" + files.path("ca.crt")
                        + "\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
      sslmode=require                                                  |                                 | postgres,true
      sslmode=disable                                                  |                                 | postgres,false
      sslmode=require&sslrootcert=~/ca.crt                             |                                 | postgres,true
      sslmode=require&sslrootcert=~/other.crt                          |                                 | refused
      sslmode=require                                                  | PGSSLROOTCERT=~/other.crt       | refused
      sslmode=require                                                  | HOME=~/home                     | refused
      sslrootcert=~/other.crt                                          | PGSSLMODE=verify-ca             | refused
      sslmode=verify-ca                                                |                                 | refused
      sslmode=verify-full&sslrootcert=~/ca.crt                         |                                 | postgres,true
      sslmode=verify-full&sslrootcert=~/ca.crt&sslcrl=~/empty.crl      |                                 | postgres,true
      sslmode=verify-full&sslrootcert=~/ca.crt&sslcrl=~/revoked.crl    |                                 | refused
      sslmode=verify-full&sslrootcert=~/ca.crt&host=server.test        | PGHOSTADDR=127.0.0.1            | postgres,true
      sslmode=verify-full&sslrootcert=~/ca.crt&host=wrong.test         | PGHOSTADDR=127.0.0.1            | refused
      sslmode=verify-ca&sslrootcert=~/ca.crt&host=wrong.test           | PGHOSTADDR=127.0.0.1            | postgres,true
      sslmode=require&ssl_min_protocol_version=TLSv1.3                 |                                 | refused
      sslmode=                                                         |                                 | refused
      sslrootcert=system                                               |                                 | refused
      sslrootcert=system&user=certified&sslcert=~/ec.crt&sslkey=~/ec.key | SSL_CERT_FILE=~/ca.crt        | certified,true
      user=certified                                                   |                                 | refused
      user=certified&sslcert=~/rsa.crt&sslkey=~/rsa.key                |                                 | certified,true
      user=certified&sslcert=~/rsa.crt&sslkey=~/pkcs1.key              |                                 | certified,true
      user=certified&sslcert=~/rsa.crt&sslkey=~/der.key                |                                 | certified,true
      user=certified&sslcert=~/ec.crt&sslkey=~/sec1.key                |                                 | certified,true
      user=certified&sslcert=~/rsa.crt&sslkey=~/encrypted.key&sslpassword=phrase |                       | certified,true
      user=certified&sslcert=~/rsa.crt&sslkey=~/encrypted.key&sslpassword=wrong  |                       | refused
      user=certified&sslcert=~/rsa.crt&sslkey=~/ec.key                 |                                 | refused
      user=certified&sslcert=~/rsa.crt&sslkey=~/public.key             |                                 | refused
      user=ann                                                         |                                 | refused
      user=ann&passfile=~/passwords                                    |                                 | ann,true
      user=ann&host=127.0.0.1,127.0.0.1&port=CLOSED,OPEN               | PGPASSFILE=~/passwords          | ann,true
      user=ann&sslmode=disable                                         | HOME=~/home                     | ann,false
      user=ann&passfile=~/passwords&channel_binding=require            |                                 | ann,true
      user=ann&passfile=~/passwords&channel_binding=require&sslmode=disable |                            | refused
      require_auth=scram-sha-256                                       |                                 | refused
      service=prod                                                     | PGSERVICEFILE=~/services        | ann,true
      service=prod&sslrootcert=~/other.crt                             | PGSERVICEFILE=~/services        | refused
      service=absent                                                   | PGSERVICEFILE=~/services        | refused
      target_session_attrs=read-write&keepalives_idle=30               |                                 | postgres,true
      target_session_attrs=standby                                     |                                 | refused
      """)
    void aUrlMeansWhatItMeansToLibpq(String parameters, String variable, String expected) throws Exception {
        Map<String, String> environment = new HashMap<>(Map.of("HOME", folder.toString(), "PGUSER", "postgres"));
        if (variable != null) {
            String[] sides = variable.replace("~", folder.toString()).split("=", 2);
            environment.put(sides[0], sides[1]);
        }
        String url = url(parameters);
        String query = "SELECT current_user || ',' || ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

        assertThat(byRowpost(url, environment, query)).isEqualTo(expected);
        // Older clients lack sslrootcert=system and require_auth.
        assumeTrue(database.number("SHOW server_version_num") >= 160_000);
        assertThat(byPsql(url, environment, query)).as("psql").isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
      sslcrldir=/etc/crl                                        | sslcrldir that Rowpost can't use; put the lists in one file
      sslcertmode=require                                       | set clientcert in pg_hba.conf
      oauth_client_secret=hunter2                               | use a password or a client certificate
      sslmod=require                                            | unknown parameter, sslmod
      sslmode=require&sslrootcert=~/absent.crt                  | absent.crt can't be read
      sslmode=require&sslrootcert=~/hba                         | is no certificate
      sslcert=~/rsa.crt&sslkey=~/old.key&sslpassword=hunter2    | openssl pkcs8 -topk8
      sslrootcert=~/ca.crt&sslfactory=org.postgresql.ssl.NonValidatingFactory | remove sslfactory
      """)
    void whatRowpostCannotDoIsRefusedWithTheWayOut(String parameters, String message) {
        assertThatThrownBy(() -> PostgresUrl.parse("url", url("user=postgres&" + parameters), Map.of())
                        .dataSource()
                        .getConnection())
                .extracting(error -> PostgresErrors.mistake(error).orElse(error.getMessage()))
                .asString()
                .contains(message)
                .doesNotContain("hunter2");
    }

    @Test
    void theSinkChecksTheServerAndShowsItsOwnCertificate() throws Exception {
        String login = "user=certified&sslcert=~/rsa.crt&sslkey=~/pkcs1.key&sslmode=require&sslrootcert=~/";
        try (TestDatabase source = TestDatabase.migrated()) {
            source.run("""
      CREATE TABLE items (id int PRIMARY KEY);
      SELECT rowpost.create_queue('q'), rowpost.capture('q', 'items');
      INSERT INTO items VALUES (1)""");

            try (Sink sink =
                    new PostgresSinkProvider().create(new Options("sink", Map.of("url", url(login + "other.crt"))))) {
                assertThatThrownBy(() -> sink.check(List.of())).hasMessageContaining("sslrootcert");
            }
            try (Rowpost worker = Rowpost.builder(source.dataSource())
                    .sink("q", "postgres", Map.of("url", url(login + "ca.crt"), "create_tables", true))
                    .start()) {
                assertThat(worker.awaitIdle(Duration.ZERO)).isTrue();
            }
        }
        assertThat(database.text("TABLE items")).isEqualTo("1");
    }

    private static String url(String parameters) {
        return "postgresql://127.0.0.1:OPEN/postgres?"
                .concat(parameters)
                .replace("OPEN", "" + database.port())
                .replace("CLOSED", "" + Child.freePort())
                .replace("~", folder.toString());
    }

    private static String byRowpost(String url, Map<String, String> environment, String query) {
        try (Connection connection =
                        PostgresUrl.parse("url", url, environment).dataSource().getConnection();
                ResultSet row = connection.createStatement().executeQuery(query)) {
            row.next();
            return row.getString(1);
        } catch (SQLException | ConfigurationException e) {
            return "refused";
        }
    }

    private static String byPsql(String url, Map<String, String> environment, String query) throws Exception {
        ProcessBuilder command = new ProcessBuilder(bin.resolve("psql").toString(), "-XAtw", "-c", query, url)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        command.environment().clear();
        command.environment().putAll(environment);
        Process psql = command.start();
        String output = new String(psql.getInputStream().readAllBytes(), UTF_8).strip();
        return psql.waitFor() == 0 ? output : "refused";
    }
}
