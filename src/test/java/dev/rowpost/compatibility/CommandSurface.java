package dev.rowpost.compatibility;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Reads a jar's commands, flags and arguments from its {@code completion} and {@code --help}, a line for each. */
final class CommandSurface {
    private static final Pattern COMPLETION = Pattern.compile(
            "(?s)function _picocli_(rowpost[\\w-]*)\\(\\).*?local flag_opts=\"(.*?)\".*?local arg_opts=\"(.*?)\"");
    private static final Pattern FLAG = Pattern.compile("--?\\w[\\w-]*");
    private static final Pattern ARGUMENT = Pattern.compile("(?m)^ {6}(\\[?[A-Z_]+(?:\\.\\.\\.)?]?)  ");

    private CommandSurface() {}

    static Set<String> read(RowpostJar jar) {
        Set<String> facts = new TreeSet<>();
        COMPLETION.matcher(jar.succeed("completion")).results().forEach(found -> {
            String command = found.group(1).replace('_', ' ');
            FLAG.matcher(found.group(2)).results().forEach(flag -> facts.add(command + " " + flag.group()));
            FLAG.matcher(found.group(3)).results().forEach(flag -> facts.add(command + " " + flag.group() + " VALUE"));
            String help = jar.succeed(
                    (command + " --help").substring("rowpost ".length()).split(" ", -1));
            argumentCounts(help).forEach(count -> facts.add(command + " takes " + count + " arguments"));
        });
        return facts;
    }

    /** How many arguments a command takes: each allowed number, and "more" if the last one repeats. */
    private static Set<String> argumentCounts(String help) {
        List<String> arguments =
                ARGUMENT.matcher(help).results().map(found -> found.group(1)).toList();
        Set<String> counts = new TreeSet<>();
        long required = arguments.stream().filter(name -> !name.startsWith("[")).count();
        for (long count = required; count <= arguments.size(); count++) {
            counts.add(Long.toString(count));
        }
        if (arguments.stream().anyMatch(name -> name.contains("..."))) {
            counts.add("more");
        }
        return counts;
    }
}
