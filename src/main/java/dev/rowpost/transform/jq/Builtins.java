package dev.rowpost.transform.jq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.rowpost.api.EventRejectedException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.BuiltinFunctionLoader;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.Version;
import net.thisptr.jackson.jq.Versions;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.JsonQueryFunction;
import net.thisptr.jackson.jq.internal.javacc.ExpressionParser;

/** The functions that an expression can call. None of them reads a file or the environment. */
final class Builtins {
    static final Version VERSION = Versions.JQ_1_7;
    static final Scope SCOPE = Scope.newEmptyScope();

    /** What an expression may call, such as {@code range/2}. */
    static final Set<String> NAMES;

    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");

    /** Java reads "30d", "4f" and "0x1p3" as numbers. */
    private static final Pattern JAVA_NUMBER = Pattern.compile("(?i)x|[df]\\s*$");

    private interface OfInput {
        JsonNode apply(JsonNode input) throws JsonQueryException;
    }

    private interface OfArgument {
        JsonNode apply(JsonNode input, JsonNode argument) throws JsonQueryException;
    }

    private interface ArgumentCheck {
        void run(Scope scope, List<Expression> arguments, JsonNode input) throws JsonQueryException;
    }

    static {
        BuiltinFunctionLoader.getInstance().listFunctions(VERSION, SCOPE).forEach((name, function) -> {
            if (!name.startsWith("debug_scope") && !name.startsWith("env")) {
                add(name, function);
            }
        });
        Function inexact = SCOPE.getFunction("tonumber", 0);
        add(
                "tonumber/0",
                (scope, arguments, in, path, output, version) -> inexact.apply(
                        scope,
                        arguments,
                        in.isTextual() && JSON_NUMBER.matcher(in.textValue()).matches() ? fromJson(in) : in,
                        path,
                        output,
                        version));
        checkFirst("tonumber", 0, (scope, arguments, in) -> {
            if (in.isTextual() && JAVA_NUMBER.matcher(in.textValue()).find()) {
                throw new JsonQueryException("%s cannot be parsed as a number", in);
            }
        });
        addOfInput("fromjson/0", Builtins::fromJson);
        addOfInput("tojson/0", in -> TextNode.valueOf(JsonValues.write(in)));
        addOfInput("tostring/0", in -> TextNode.valueOf(JsonValues.text(in)));
        for (String format : List.of("@html", "@uri", "@base64")) {
            Function ofText = SCOPE.getFunction(format, 0);
            add(
                    format + "/0",
                    (scope, arguments, in, path, output, version) -> ofText.apply(
                            scope, arguments, TextNode.valueOf(JsonValues.text(in)), path, output, version));
        }
        addOfInput("fromdateiso8601/0", Dates::parse);
        addOfArgument("has/1", Searches::hasKey);
        addOfInput("round/0", Builtins::round);
        for (String name : List.of("pow", "atan2")) {
            SCOPE.addFunction("_" + name, 2, SCOPE.getFunction(name, 2));
            define(name, "y as $y | x as $x | _" + name + "($x; $y)", "x", "y");
        }
        Function delete = SCOPE.getFunction("delpaths", 1);
        add(
                "delpaths/1",
                (scope, arguments, in, path, output, version) -> delete.apply(
                        scope, List.of(Corrections.withoutSlicesOfNull(arguments.get(0))), in, path, output, version));
        add(
                "map_values/1",
                (scope, arguments, in, path, output, version) ->
                        output.emit(Loops.mapValues(scope, arguments.get(0), in), null));
        addOfInput("implode/0", Builtins::implode);
        addOfInput("explode/0", Builtins::explode);
        addOfArgument("contains/1", Searches::contains);
        addOfArgument("indices/1", Searches::indices);
        addOfArgument("split/1", Searches::split);
        addOfArgument("_group/1", Sorting::group);
        define("group_by", "_group(map([f]))", "f");
        define("sort_by", "[group_by(f)[][]]", "f");
        define("keys", "keys_unsorted | sort");
        define("min_by", "group_by(f)[0][0]", "f");
        define("max_by", "group_by(f)[-1][-1]", "f");
        define("index", "indices(part) | .[0]", "part");
        define("rindex", "indices(part) | .[-1]", "part");
        addOfInput("gmtime/0", Dates::gmtime);
        addOfInput("mktime/0", Dates::mktime);
        add(
                "strftime/1",
                (scope, arguments, in, path, output, version) ->
                        arguments.get(0).apply(scope, in, format -> output.emit(Dates.strftime(in, format), null)));
        define("todate", "strftime(\"%Y-%m-%dT%H:%M:%SZ\")");
        define("fromdate", "fromdateiso8601");
        define("paths", "path(..) | select(length > 0)");
        define("paths", "paths as $path | select(getpath($path) | f) | $path", "f");
        define(
                "walk",
                "def visit: if type == \"object\" then map_values(visit) elif type == \"array\" then map(visit) else . end | f; visit",
                "f");
        define("abs", "if . < 0 then -. else . end");
        define("trim", "sub(\"^\\\\s+\"; \"\") | sub(\"\\\\s+$\"; \"\")");
        define("isempty", "first((g | false), true)", "g");
        add(
                "limit/2",
                (scope, arguments, in, path, output, version) -> arguments
                        .get(0)
                        .apply(scope, in, count -> {
                            if (!count.isNumber()) {
                                throw new JsonQueryException("limit needs a number, not %s", count);
                            }
                            Loops.limit(count.doubleValue(), scope, arguments.get(1), in, path, output);
                        }));
        define("first", "limit(1; g)", "g");
        define("any", "isempty(g | condition | select(.)) | not", "g", "condition");
        define("all", "isempty(g | condition | select(not))", "g", "condition");
        define("recurse", "def r: ., (f | r); r", "f");
        define("recurse", "..");
        add(
                "while/2",
                (scope, arguments, in, path, output, version) -> Loops.conditional(true, scope, arguments, in, output));
        add(
                "until/2",
                (scope, arguments, in, path, output, version) ->
                        Loops.conditional(false, scope, arguments, in, output));
        define("IN", "any(s == .; .)", "s");
        define("IN", "any(source == s; .)", "source", "s");
        define("INDEX", "reduce rows as $row ({}; .[$row | f | tostring] = $row)", "rows", "f");
        define("INDEX", "INDEX(.[]; f)", "f");

        Function getPath = SCOPE.getFunction("getpath", 1);
        add(
                "getpath/1",
                (scope, arguments, in, path, output, version) ->
                        getPath.apply(scope, List.of(ArrayIndex.inPath(arguments.get(0))), in, path, output, version));
        Function match = SCOPE.getFunction("_match_impl", 3);
        add("_match_impl/3", (scope, arguments, in, path, output, version) -> {
            Regexes.trySearch(scope, arguments, in);
            match.apply(
                    scope,
                    arguments,
                    in,
                    path,
                    (found, none) -> output.emit(Regexes.correctMatches(in, found), null),
                    version);
        });
        add(
                "_sub_impl/3",
                (scope, arguments, in, path, output, version) -> Regexes.substitute(scope, arguments, in, output));
        // The library's, on which splits is built, calls itself for each piece.
        define("_nwise", "size as $size | range(0; length; $size) as $at | .[$at:$at + $size]", "size");
        checkFirst(
                "setpath",
                2,
                (scope, arguments, in) ->
                        arguments.get(0).apply(scope, in, path -> path.forEach(Budget.current()::requireIndex)));
        checkFirst(
                "join",
                1,
                (scope, arguments, in) -> arguments
                        .get(0)
                        .apply(
                                scope,
                                in,
                                separator -> Budget.current()
                                        .requireSize((double) separator.asText().length() * in.size())));
        NAMES = Set.copyOf(SCOPE.getLocalFunctions().keySet());
    }

    private Builtins() {}

    private static void add(String name, Function function) {
        TreeGuard.guard(function, Map.of());
        SCOPE.addFunction(name, function);
    }

    private static void addOfInput(String name, OfInput function) {
        add(name, (scope, arguments, in, path, output, version) -> output.emit(function.apply(in), null));
    }

    private static void addOfArgument(String name, OfArgument function) {
        add(
                name,
                (scope, arguments, in, path, output, version) ->
                        arguments.get(0).apply(scope, in, argument -> output.emit(function.apply(in, argument), null)));
    }

    private static void define(String name, String body, String... parameters) {
        try {
            Expression parsed = ExpressionParser.compile(body, VERSION);
            add(
                    name + "/" + parameters.length,
                    new JsonQueryFunction(
                            name,
                            List.of(parameters),
                            new net.thisptr.jackson.jq.internal.IsolatedScopeQuery(parsed),
                            SCOPE));
        } catch (JsonQueryException e) {
            throw new IllegalStateException(e);
        }
    }

    /** For a function that could pass the budget within one call. */
    private static void checkFirst(String name, int arity, ArgumentCheck check) {
        Function function = SCOPE.getFunction(name, arity);
        add(name + "/" + arity, (scope, arguments, in, path, output, version) -> {
            check.run(scope, arguments, in);
            function.apply(scope, arguments, in, path, output, version);
        });
    }

    /** The library's stops at 64 bits. */
    private static JsonNode round(JsonNode in) throws JsonQueryException {
        if (!in.isNumber()) {
            throw new JsonQueryException("%s cannot be rounded, as it is not a number", in);
        }
        double size = Math.abs(in.doubleValue());
        return ExactNumber.of(
                Math.copySign(size < ExactNumber.MAX_EXACT ? (double) Math.round(size) : size, in.doubleValue()));
    }

    /** The library's cuts each code point to 16 bits, and {@code ascii_downcase} is built on it. */
    private static JsonNode implode(JsonNode in) throws JsonQueryException {
        StringBuilder text = new StringBuilder();
        for (JsonNode code : in.isArray() ? in : List.of(TextNode.valueOf(""))) {
            if (!code.isNumber() || Double.isNaN(code.doubleValue())) {
                throw new JsonQueryException("%s is not an array of code points", in);
            }
            int point = code.intValue();
            boolean valid = Character.isValidCodePoint(point) && Character.getType(point) != Character.SURROGATE;
            text.appendCodePoint(valid ? point : 0xFFFD);
        }
        return TextNode.valueOf(text.toString());
    }

    /** The result takes some twenty times the memory of the text, so it is charged as it grows. */
    private static JsonNode explode(JsonNode in) throws JsonQueryException {
        if (!in.isTextual()) {
            throw new JsonQueryException("%s cannot be exploded, as it is not a string", in);
        }
        Budget budget = Budget.current();
        ArrayNode codes = JsonNodeFactory.instance.arrayNode();
        in.textValue().codePoints().forEach(code -> {
            budget.step();
            codes.add(code);
        });
        return codes;
    }

    private static JsonNode fromJson(JsonNode in) throws JsonQueryException {
        if (!in.isTextual()) {
            throw new JsonQueryException("%s only strings can be parsed", in);
        }
        byte[] json = in.textValue().getBytes(UTF_8);
        try {
            return JsonValues.read(json, json.length);
        } catch (EventRejectedException e) {
            throw new JsonQueryException("failed to parse %s as json", in);
        }
    }
}
