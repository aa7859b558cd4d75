package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The functions that an expression can call: those in this table, and the {@link Definitions}.
 * None reads a file or the environment. A name that starts with an underscore is only for those definitions.
 */
final class Builtins {
    static final Map<String, Function<List<Expr>, Expr>> TABLE = new HashMap<>();
    private static final Scope DEFINED;

    static {
        addControl();
        addPaths();
        addCollections();
        addText();
        Maths.FUNCTIONS.forEach(
                (name, function) -> ofInput(name, in -> Num.of(function.applyAsDouble(Maths.number(in)))));
        add(
                "pow/2",
                a -> Construction.binary(
                        a.get(0), a.get(1), (x, y) -> Num.of(Maths.pow(Maths.number(x), Maths.number(y)))));
        add(
                "atan2/2",
                a -> Construction.binary(
                        a.get(0), a.get(1), (y, x) -> Num.of(Math.atan2(Maths.number(y), Maths.number(x)))));
        Maths.TESTS.forEach((name, test) ->
                ofInput(name, in -> Bool.of(in instanceof Num number && test.test(number.value()))));
        ofInput("infinite", in -> Num.of(Double.POSITIVE_INFINITY));
        ofInput("nan", in -> Num.of(Double.NaN));
        ofInput("now", in -> Dates.now());
        ofInput("fromdateiso8601", Dates::parse);
        ofInput("gmtime", Dates::gmtime);
        ofInput("mktime", Dates::mktime);
        add("strftime/1", a -> Strftime.compile(a.get(0)));
        DEFINED = new Parser(
                        Definitions.SOURCE,
                        (name, arguments) -> fromTable(name, arguments).orElseThrow())
                .definitions(Scope.EMPTY);
    }

    private Builtins() {}

    static Expr call(String name, List<Expr> arguments) {
        Regexes.checkLiterals(name, arguments);
        Optional<Expr> call = name.startsWith("_")
                ? Optional.empty()
                : DEFINED.call(name, arguments).or(() -> fromTable(name, arguments));
        return call.orElseThrow(() -> new IllegalArgumentException(
                "calls " + name + "/" + arguments.size() + ", which is not a function here"));
    }

    private static void addControl() {
        add("empty/0", a -> Control.comma(List.of()));
        ofInput("error", in -> {
            throw JqError.raised(in);
        });
        ofInput("not", in -> Bool.of(!in.isTrue()));
        ofInput("type", in -> new Str(in.type()));
        add("select/1", a -> Control.choose(a.get(0), Expr.IDENTITY, Control.comma(List.of())));
        add("first/1", a -> Loops.first(a.get(0)));
        add("range/2", a -> Loops.range(a.get(0), a.get(1)));
        add("repeat/1", a -> Loops.repeat(a.get(0)));
        add("recurse/1", a -> Loops.recurse(a.get(0)));
        add("while/2", a -> Loops.conditional(true, a.get(0), a.get(1)));
        add("until/2", a -> Loops.conditional(false, a.get(0), a.get(1)));
    }

    private static void addPaths() {
        add("recurse/0", a -> (env, in, path, out) -> Access.descend(in, path, out));
        add(
                "path/1",
                a -> (env, in, path, out) -> Path.forEach(a.get(0), env, in, keys -> out.accept(new Arr(keys), path)));
        add("getpath/1", a -> Access.getPath(a.get(0)));
        add("setpath/2", a -> ofArguments(a, Assignments::setPath));
        add("pick/1", a -> Assignments.pick(a.get(0)));
        ofArgument("delpaths", Deletion::delete);
    }

    private static void addCollections() {
        ofInput("length", Aggregates::length);
        ofInput("keys", in -> Indexing.keys(in, true));
        ofInput("keys_unsorted", in -> Indexing.keys(in, false));
        ofInput("to_entries", Aggregates::entries);
        ofInput("add", in -> Arithmetic.sum(Indexing.parts(in)));
        ofInput("sort", Aggregates::sort);
        ofInput("min", in -> Aggregates.extreme(in, in, true));
        ofInput("max", in -> Aggregates.extreme(in, in, false));
        byKeys("sort_by", Aggregates::sort);
        byKeys("group_by", Aggregates::group);
        byKeys("min_by", (in, keys) -> Aggregates.extreme(in, keys, true));
        byKeys("max_by", (in, keys) -> Aggregates.extreme(in, keys, false));
        ofInput("flatten", in -> Aggregates.flatten(in, Num.of(Double.POSITIVE_INFINITY)));
        ofArgument("flatten", Aggregates::flatten);
        ofArgument("has", Indexing::has);
        ofArgument("contains", Searches::contains);
        ofArgument("indices", Searches::indices);
    }

    private static void addText() {
        ofInput("tostring", Strings::toText);
        ofInput("tojson", Strings::toJson);
        ofInput("fromjson", Strings::fromJson);
        ofInput("tonumber", Strings::toNumber);
        ofInput("utf8bytelength", Strings::byteLength);
        ofInput("explode", Strings::explode);
        ofInput("implode", Strings::implode);
        ofInput("ascii_downcase", in -> Strings.changeCase(in, 'A', 'a'));
        ofInput("ascii_upcase", in -> Strings.changeCase(in, 'a', 'A'));
        ofInput("trim", Strings::trim);
        ofArgument("startswith", (in, part) -> Strings.hasAffix(in, part, true));
        ofArgument("endswith", (in, part) -> Strings.hasAffix(in, part, false));
        ofArgument("ltrimstr", (in, part) -> Strings.withoutAffix(in, part, true));
        ofArgument("rtrimstr", (in, part) -> Strings.withoutAffix(in, part, false));
        ofArgument("join", Strings::join);
        ofArgument("split", Searches::split);
        add("test/2", a -> ofArguments(a, Matches::test));
        add("_matches/2", a -> ofArguments(a, Matches::describe));
        ofArgument("_between", Matches::between);
        add("sub/3", a -> Matches.substitute(a.get(0), a.get(1), a.get(2)));
    }

    private static Optional<Expr> fromTable(String name, List<Expr> arguments) {
        return Optional.ofNullable(TABLE.get(name + "/" + arguments.size())).map(function -> function.apply(arguments));
    }

    private static void add(String nameAndArity, Function<List<Expr>, Expr> function) {
        TABLE.put(nameAndArity, function);
    }

    private static void ofInput(String name, UnaryOperator<Value> function) {
        add(name + "/0", a -> Construction.unary(function));
    }

    private static void ofArgument(String name, BinaryOperator<Value> function) {
        add(name + "/1", a -> Construction.binary(Expr.IDENTITY, a.get(0), function));
    }

    /** The function gets the input, and for each of its parts an array of the argument's results. */
    private static void byKeys(String name, BinaryOperator<Value> function) {
        add(
                name + "/1",
                a -> Construction.binary(
                        Expr.IDENTITY,
                        Construction.array(
                                Control.pipe(Access.iterate(Expr.IDENTITY, false), Construction.array(a.get(0)))),
                        function));
    }

    private interface OfTwoArguments {
        Value apply(Value in, Value first, Value second);
    }

    private static Expr ofArguments(List<Expr> arguments, OfTwoArguments function) {
        return (env, in, path, out) -> Construction.binary(
                        arguments.get(0), arguments.get(1), (first, second) -> function.apply(in, first, second))
                .run(env, in, path, out);
    }
}
