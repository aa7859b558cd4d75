package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Expr.Constant;
import dev.rowpost.transform.jq.Scope.Definition;
import dev.rowpost.transform.jq.Token.Kind;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Compiles jq's operators, definitions and bindings, and leaves the operands to {@link TermParser}. Every name is resolved
 * here, so an unknown one stops the start. A parameter {@code commas} is false in an object's value, which a comma ends.
 */
final class Parser {
    /** Finds a function that the expression doesn't define, or throws. */
    @FunctionalInterface
    interface Functions {
        Expr call(String name, List<Expr> arguments);
    }

    private final Lexer lexer;
    private final TermParser terms;

    Parser(String source, Functions functions) {
        this.lexer = new Lexer(source);
        this.terms = new TermParser(lexer, this, functions);
    }

    Expr program() {
        if (Stream.of("import", "include", "module").anyMatch(lexer.peek()::is)) {
            throw new IllegalArgumentException("uses " + lexer.peek().text() + ", but a transform can't read files");
        }
        Scope scope = definitions(Scope.EMPTY);
        Expr program = lexer.peek().kind() == Kind.END ? Expr.IDENTITY : pipe(scope, true);
        lexer.expect(Kind.END);
        return program;
    }

    Scope definitions(Scope outer) {
        Scope scope = outer;
        while (lexer.accept("def")) {
            scope = definition(scope);
        }
        return scope;
    }

    /** An expression, and the symbol or keyword that must follow it. */
    Expr until(String end, Scope scope) {
        Expr expression = pipe(scope, true);
        lexer.expect(end);
        return expression;
    }

    Expr pipe(Scope scope, boolean commas) {
        List<Expr> parts = new ArrayList<>();
        do {
            parts.add(operators(Operator.ALTERNATIVE, scope, commas));
        } while (commas && lexer.accept(","));
        Expr first = parts.size() == 1 ? parts.get(0) : Control.comma(parts);
        return lexer.accept("|") ? Control.pipe(first, pipe(scope, commas)) : first;
    }

    private Expr operators(int leastLevel, Scope scope, boolean commas) {
        Expr left = operand(scope, commas);
        Operator previous = null;
        for (Operator next = Operator.of(lexer.peek());
                next != null && next.level() >= leastLevel;
                next = Operator.of(lexer.peek())) {
            if (previous != null && previous.level() == next.level() && !next.canChain()) {
                throw lexer.unexpected(lexer.peek());
            }
            lexer.take();
            int rightLevel = next.level() == Operator.ALTERNATIVE ? next.level() : next.level() + 1;
            left = next.compile().apply(left, operators(rightLevel, scope, commas));
            previous = next;
        }
        return left;
    }

    /** A {@code def}, a {@code label} and an {@code as} take in all that follows them. */
    private Expr operand(Scope scope, boolean commas) {
        if (lexer.peek().is("def")) {
            return pipe(definitions(scope), commas);
        } else if (lexer.accept("label")) {
            Scope inner = scope.withLabel(lexer.expect(Kind.VARIABLE));
            lexer.expect("|");
            return Control.label(pipe(inner, commas));
        } else if (lexer.accept("-")) {
            return Control.pipe(operators(Operator.PRODUCT, scope, commas), Construction.unary(Arithmetic::negate));
        } else if (lexer.accept("try")) {
            Expr body = operand(scope, commas);
            return Control.attempt(body, lexer.accept("catch") ? operand(scope, commas) : null);
        }
        Expr term = terms.term(scope);
        if (!lexer.accept("as")) {
            return term;
        }
        Destructuring pattern = pattern(scope);
        lexer.expect("|");
        return Control.bind(term, pattern, pipe(with(pattern, scope), commas));
    }

    /** What follows {@code if} or {@code elif}. */
    Expr conditional(Scope scope) {
        Expr condition = until("then", scope);
        Expr then = pipe(scope, true);
        if (lexer.accept("elif")) {
            return Control.choose(condition, then, conditional(scope));
        }
        Expr otherwise = lexer.accept("else") ? pipe(scope, true) : Expr.IDENTITY;
        lexer.expect("end");
        return Control.choose(condition, then, otherwise);
    }

    /** What follows {@code reduce} or {@code foreach}. */
    Expr fold(boolean isReduce, Scope scope) {
        Expr source = terms.term(scope);
        lexer.expect("as");
        Destructuring pattern = pattern(scope);
        lexer.expect("(");
        Expr start = until(";", scope);
        Scope inner = with(pattern, scope);
        Expr update = pipe(inner, true);
        Expr extract = !isReduce && lexer.accept(";") ? pipe(inner, true) : Expr.IDENTITY;
        lexer.expect(")");
        return isReduce
                ? Control.reduce(source, pattern, start, update)
                : Control.foreach(source, pattern, start, update, extract);
    }

    private Scope definition(Scope outer) {
        String name = terms.name().text();
        List<Token> parameters = new ArrayList<>();
        if (lexer.accept("(")) {
            do {
                parameters.add(lexer.peek().kind() == Kind.VARIABLE ? lexer.take() : terms.name());
            } while (lexer.accept(";"));
            lexer.expect(")");
        }
        lexer.expect(":");
        Definition definition = new Definition();
        Scope defined = outer.withFunction(name, parameters.size(), definition);
        Scope inner = defined;
        for (Token parameter : parameters) {
            inner = inner.withParameter(parameter.text());
        }
        definition.body = body(parameters, inner);
        return defined;
    }

    /** A parameter {@code $a} stands for a parameter {@code a}, and {@code a as $a} before the body. */
    private Expr body(List<Token> parameters, Scope scope) {
        if (parameters.isEmpty()) {
            return until(";", scope);
        }
        List<Token> rest = parameters.subList(1, parameters.size());
        String name = parameters.get(0).text();
        return parameters.get(0).kind() == Kind.VARIABLE
                ? Control.bind(
                        scope.call(name, List.of()).orElseThrow(),
                        new Destructuring.Variable(name),
                        body(rest, scope.withVariable(name)))
                : body(rest, scope);
    }

    private Destructuring pattern(Scope scope) {
        List<Destructuring> parts = new ArrayList<>();
        if (lexer.accept("[")) {
            do {
                // jq reads the last element first.
                parts.add(0, Destructuring.Part.at(new Constant(Num.of(parts.size())), pattern(scope)));
            } while (lexer.accept(","));
            lexer.expect("]");
        } else if (lexer.accept("{")) {
            do {
                parts.add(memberPattern(scope));
            } while (lexer.accept(","));
            lexer.expect("}");
        } else {
            parts.add(new Destructuring.Variable(lexer.expect(Kind.VARIABLE)));
        }
        return parts.stream().reduce(Destructuring.Both::new).orElseThrow();
    }

    private Destructuring memberPattern(Scope scope) {
        if (lexer.peek().kind() == Kind.VARIABLE) {
            String name = lexer.take().text();
            Destructuring variable = new Destructuring.Variable(name);
            return Destructuring.Part.at(
                    new Constant(new Str(name)),
                    lexer.accept(":") ? new Destructuring.Both(variable, pattern(scope)) : variable);
        }
        Expr key = terms.key(scope);
        lexer.expect(":");
        return Destructuring.Part.at(key, pattern(scope));
    }

    private static Scope with(Destructuring pattern, Scope outer) {
        Scope scope = outer;
        for (String name : pattern.names()) {
            scope = scope.withVariable(name);
        }
        return scope;
    }
}
