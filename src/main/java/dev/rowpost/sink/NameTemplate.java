package dev.rowpost.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Options;
import dev.rowpost.api.TableName;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Names a table's topic or index. Users' data lives under these names, so the mapping must never change. */
public final class NameTemplate {
    private static final int HASH_DIGITS = 8;

    private final Template template;
    private final Rules rules;

    /**
     * What a destination takes as a name.
     *
     * @param inWords the rules, for a message
     * @param fold applied to the schema and the table first
     * @param illegal matches each character that has to become an underscore
     * @param illegalStart matches the start of a name that needs a letter in front
     */
    public record Rules(
            String inWords, UnaryOperator<String> fold, Pattern illegal, Pattern illegalStart, int maxBytes) {}

    public NameTemplate(Options options, String key, String fallback, Rules rules) {
        this.template = Template.read(options, key, fallback);
        this.rules = rules;
        if (!Set.of("schema", "table").containsAll(template.names())) {
            throw options.invalid(key, "has an unknown placeholder; use {schema} and {table}");
        }
        String sample = template.fill(name -> "x");
        if (!isLegal(sample) || !rules.fold().apply(sample).equals(sample)) {
            throw options.invalid(key, "is not a legal name; use " + rules.inWords());
        }
    }

    /** A name that had to be altered ends in a hash of the original, so that different names stay different. */
    public String of(TableName table) {
        String name = template.fill(part -> rules.fold().apply(part.equals("schema") ? table.schema() : table.table()));
        if (isLegal(name)) {
            return name;
        }
        String legal = rules.illegal().matcher(name).replaceAll("_");
        if (rules.illegalStart().matcher(legal).lookingAt()) {
            legal = "t" + legal;
        }
        return shorten(legal) + "-" + Sha256.hex(name).substring(0, HASH_DIGITS);
    }

    private boolean isLegal(String name) {
        return !name.isEmpty()
                && !rules.illegal().matcher(name).find()
                && !rules.illegalStart().matcher(name).lookingAt()
                && name.getBytes(UTF_8).length <= rules.maxBytes();
    }

    private String shorten(String name) {
        int room = rules.maxBytes() - HASH_DIGITS - 1;
        int end = 0;
        while (end < name.length()) {
            String next = Character.toString(name.codePointAt(end));
            room -= next.getBytes(UTF_8).length;
            if (room < 0) {
                break;
            }
            end += next.length();
        }
        return name.substring(0, end);
    }
}
