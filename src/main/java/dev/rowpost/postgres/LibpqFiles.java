package dev.rowpost.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.ConfigurationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds and reads libpq's files: the service file, the password file, and the default files for TLS. */
record LibpqFiles(Map<String, String> environment) {
    private static final String FIELD = "((?:\\\\.|[^:\\\\])*+)";
    private static final Pattern PASSWORD_LINE = Pattern.compile(String.join(":", Collections.nCopies(5, FIELD)));
    private static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

    /** The service's settings, from the user's file or else from the one in {@code PGSYSCONFDIR}. */
    Map<String, String> service(String name) {
        List<Path> files = new ArrayList<>();
        files.add(variable("PGSERVICEFILE").orElse(home().resolve(".pg_service.conf")));
        variable("PGSYSCONFDIR").ifPresent(folder -> files.add(folder.resolve("pg_service.conf")));
        for (Path file : files) {
            List<String> lines = lines(file).stream().map(String::strip).toList();
            int start = lines.indexOf("[" + name + "]");
            if (start >= 0) {
                return section(file, lines, start + 1);
            }
        }
        throw new ConfigurationException("the service that the URL or PGSERVICE names is not defined in "
                + files.stream().map(Path::toString).collect(Collectors.joining(" or "))
                + "; add it, or name its file in PGSERVICEFILE");
    }

    private static Map<String, String> section(Path file, List<String> lines, int start) {
        Map<String, String> settings = new HashMap<>();
        for (int i = start; i < lines.size() && !lines.get(i).startsWith("["); i++) {
            String[] sides = lines.get(i).split("=", 2);
            if (sides.length == 2
                    && !sides[0].equals("service")
                    && Keyword.named(sides[0]).isPresent()) {
                settings.putIfAbsent(sides[0], sides[1]);
            } else if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
                throw new ConfigurationException(
                        file + " line " + (i + 1)
                                + " is no setting that Rowpost can read; write keyword=value with no space before the =, and no LDAP look-up or further service");
            }
        }
        return settings;
    }

    /** The password in the first line that matches. The file is read for each login, so a new password takes effect. */
    Optional<String> password(String passfile, PostgresUrl.Host host, String database, String user) {
        List<String> wanted =
                List.of(host.name().replaceAll("[\\[\\]]", ""), Integer.toString(host.port()), database, user);
        for (String line :
                lines(passfile.isEmpty() ? home().resolve(WINDOWS ? "pgpass.conf" : ".pgpass") : Path.of(passfile))) {
            Matcher fields = PASSWORD_LINE.matcher(line);
            boolean matches = fields.lookingAt();
            for (int i = 0; matches && i < wanted.size(); i++) {
                matches = fields.group(i + 1).equals("*")
                        || unescape(fields.group(i + 1)).equals(wanted.get(i));
            }
            if (matches) {
                return Optional.of(unescape(fields.group(5)));
            }
        }
        return Optional.empty();
    }

    /** A file in {@code ~/.postgresql}, if it exists. */
    Optional<Path> tlsFile(String name) {
        return Optional.of(home().resolve(WINDOWS ? "" : ".postgresql").resolve(name))
                .filter(Files::exists);
    }

    private Path home() {
        return (WINDOWS ? variable("APPDATA").map(folder -> folder.resolve("postgresql")) : variable("HOME"))
                .orElse(Path.of(System.getProperty("user.home", "")));
    }

    private Optional<Path> variable(String name) {
        return Optional.ofNullable(environment.get(name))
                .filter(text -> !text.isEmpty())
                .map(Path::of);
    }

    private static String unescape(String field) {
        return field.replaceAll("\\\\(.)", "$1");
    }

    /** As in libpq, a file that can't be read counts as empty. */
    private static List<String> lines(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8).lines().toList();
        } catch (IOException e) {
            return List.of();
        }
    }
}
