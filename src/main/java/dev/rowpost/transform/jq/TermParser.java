package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import dev.rowpost.transform.jq.Expr.Constant;
import dev.rowpost.transform.jq.Token.Kind;
import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Compiles the operands: literals, calls and what stands in brackets, each with the indexes that follow it. */
final class TermParser {
    private static final Set<String> KEYWORDS = Set.of(
            "and as break catch def elif else end foreach if import include label module or reduce then try __loc__"
                    .split(" "));
    private static final Map<String, Value> LITERALS = Map.of("null", NULL, "true", Bool.TRUE, "false", Bool.FALSE);

    private final Lexer lexer;
    private final Parser parser;
    private final Parser.Functions functions;

    TermParser(Lexer lexer, Parser parser, Parser.Functions functions) {
        this.lexer = lexer;
        this.parser = parser;
        this.functions = functions;
    }

    Expr term(Scope scope) {
        Expr term;
        if (lexer.accept(".")) {
            term = startsString() ? index(Expr.IDENTITY, string(scope)) : Expr.IDENTITY;
        } else {
            term = lexer.peek().kind() == Kind.FIELD ? Expr.IDENTITY : primary(scope);
        }
        while (true) {
            if (lexer.peek().kind() == Kind.FIELD) {
                term = index(term, text(lexer.take().text()));
            } else if (lexer.accept(".")) {
                term = lexer.accept("[") ? brackets(term, scope) : index(term, string(scope));
            } else if (lexer.accept("[")) {
                term = brackets(term, scope);
            } else if (lexer.accept("?")) {
                term = Control.attempt(term, null);
            } else {
                return term;
            }
        }
    }

    /** The name of a function or a parameter. */
    Token name() {
        Token name = lexer.take();
        if (name.kind() != Kind.WORD || KEYWORDS.contains(name.text())) {
            throw lexer.unexpected(name);
        }
        return name;
    }

    /** A member's name in an object or a pattern. */
    Expr key(Scope scope) {
        if (!lexer.accept("(")) {
            return startsString() ? string(scope) : text(lexer.expect(Kind.WORD));
        }
        Expr key = parser.until(")", scope);
        if (key instanceof Constant constant && !(constant.value() instanceof Str)) {
            throw new IllegalArgumentException("has an object key that isn't a string");
        }
        return key;
    }

    private Expr primary(Scope scope) {
        Kind kind = lexer.peek().kind();
        if (kind == Kind.NUMBER) {
            return new Constant(Num.ofLiteral(lexer.take().text()));
        } else if (kind == Kind.VARIABLE) {
            return scope.variable(lexer.take().text());
        } else if (kind == Kind.FORMAT) {
            Expr format = Formats.named(lexer.take().text());
            return lexer.peek().is("\"") ? string(format, scope) : format;
        } else if (startsString()) {
            return string(scope);
        } else if (lexer.accept("..")) {
            return call("recurse", List.of(), scope);
        } else if (lexer.accept("(")) {
            return parser.until(")", scope);
        } else if (lexer.accept("[")) {
            return lexer.accept("]") ? new Constant(Arr.of()) : Construction.array(parser.until("]", scope));
        } else if (lexer.accept("{")) {
            return object(scope);
        } else if (lexer.accept("if")) {
            return parser.conditional(scope);
        } else if (lexer.peek().is("reduce") || lexer.peek().is("foreach")) {
            return parser.fold(lexer.take().is("reduce"), scope);
        } else if (lexer.accept("break")) {
            return scope.breakTo(lexer.expect(Kind.VARIABLE));
        }
        String name = name().text();
        List<Expr> arguments = new ArrayList<>();
        if (lexer.accept("(")) {
            do {
                arguments.add(parser.pipe(scope, true));
            } while (lexer.accept(";"));
            lexer.expect(")");
        }
        Value literal = arguments.isEmpty() ? LITERALS.get(name) : null;
        return literal == null ? call(name, arguments, scope) : new Constant(literal);
    }

    private Expr call(String name, List<Expr> arguments, Scope scope) {
        return scope.call(name, arguments).orElseGet(() -> functions.call(name, arguments));
    }

    private Expr index(Expr whole, Expr key) {
        return Access.index(whole, key, lexer.accept("?"));
    }

    private Expr brackets(Expr whole, Scope scope) {
        if (lexer.accept("]")) {
            return Access.iterate(whole, lexer.accept("?"));
        } else if (lexer.accept(":")) {
            return index(whole, Access.slice(new Constant(NULL), parser.until("]", scope)));
        }
        Expr key = parser.pipe(scope, true);
        if (lexer.accept(":")) {
            key = Access.slice(key, lexer.peek().is("]") ? new Constant(NULL) : parser.pipe(scope, true));
        }
        lexer.expect("]");
        return index(whole, key);
    }

    private Expr object(Scope scope) {
        List<Expr> parts = new ArrayList<>();
        while (!lexer.accept("}")) {
            parts.addAll(member(scope));
            if (!lexer.peek().is("}")) {
                lexer.expect(",");
            }
        }
        return Construction.object(parts);
    }

    /** A name and a value. {@code {a}} stands for {@code {a: .a}}, and {@code {$a}} for {@code {a: $a}}. */
    private List<Expr> member(Scope scope) {
        Token first = lexer.peek();
        Expr key = first.kind() == Kind.VARIABLE ? primary(scope) : key(scope);
        if (first.is("(") || lexer.peek().is(":")) {
            lexer.expect(":");
            return List.of(key, parser.pipe(scope, false));
        }
        return first.kind() == Kind.VARIABLE
                ? List.of(text(first.text()), key)
                : List.of(key, Access.index(Expr.IDENTITY, key, false));
    }

    private boolean startsString() {
        return lexer.peek().is("\"") || lexer.peek().kind() == Kind.FORMAT;
    }

    private Expr string(Scope scope) {
        return string(
                Formats.named(lexer.peek().kind() == Kind.FORMAT ? lexer.take().text() : "text"), scope);
    }

    private Expr string(Expr format, Scope scope) {
        lexer.expect("\"");
        List<Expr> parts = new ArrayList<>(List.of(text(lexer.stringText())));
        while (lexer.accept("(")) {
            parts.add(Control.pipe(parser.until(")", scope), format));
            parts.add(text(lexer.stringText()));
        }
        lexer.expect("\"");
        return parts.size() == 1 ? parts.get(0) : Construction.interpolation(parts);
    }

    private static Expr text(String text) {
        return new Constant(new Str(text));
    }
}
