package dev.rowpost.schema;

import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The names of the objects that this release's migration scripts create in schema {@code rowpost}. Each is a plain word. */
public final class ScriptNames {
    private final String scripts = Release.CURRENT.scanner().getResources("", ".sql").stream()
            .map(Release::textOf)
            .collect(Collectors.joining("\n"));

    public Set<String> relations() {
        return created("TABLE|VIEW|SEQUENCE");
    }

    public Set<String> routines() {
        return created("FUNCTION|PROCEDURE");
    }

    public Set<String> types() {
        return created("TYPE|DOMAIN");
    }

    /** Leaves out the names that a function completes with {@code format}, such as {@code _parked_%1$s}. */
    private Set<String> created(String kinds) {
        return Pattern.compile(
                        "CREATE (?:OR REPLACE |UNLOGGED )?(?:" + kinds + ") (?:IF NOT EXISTS )?rowpost\\.(\\w++)(?!%)")
                .matcher(scripts)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toSet());
    }
}
