package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Tree.list;
import static dev.rowpost.transform.jq.Tree.read;

import java.util.HashSet;
import java.util.Set;
import net.thisptr.jackson.jq.internal.tree.FormattingFilter;
import net.thisptr.jackson.jq.internal.tree.FunctionCall;
import net.thisptr.jackson.jq.internal.tree.FunctionDefinition;
import net.thisptr.jackson.jq.internal.tree.ImportStatement;
import net.thisptr.jackson.jq.internal.tree.PipeComponent;
import net.thisptr.jackson.jq.internal.tree.SemicolonOperator;
import net.thisptr.jackson.jq.internal.tree.Tuple;
import net.thisptr.jackson.jq.internal.tree.VariableAccess;
import net.thisptr.jackson.jq.internal.tree.VariableKeyFieldConstruction;
import net.thisptr.jackson.jq.internal.tree.binaryop.BinaryOperatorExpression;
import net.thisptr.jackson.jq.internal.tree.matcher.matchers.ObjectMatcher;
import net.thisptr.jackson.jq.internal.tree.matcher.matchers.ValueMatcher;

/**
 * Refuses a name that is unknown or has two meanings. The library looks a name up only once an event reaches it, and then
 * takes the definition that ran last, whereas jq takes the one before the call.
 */
final class Names {
    private final Set<String> defined = new HashSet<>();
    private final Set<String> builtinsCalled = new HashSet<>();
    private final Set<String> variablesBound = new HashSet<>();
    private final Set<String> variablesRead = new HashSet<>();

    private Names() {}

    static void check(Object root) {
        Names names = new Names();
        names.visit(root, new HashSet<>(), new HashSet<>());
        for (String name : names.builtinsCalled) {
            if (names.defined.contains(name)) {
                throw new IllegalArgumentException(
                        "defines " + name + " and also calls the builtin of that name; rename your function");
            }
        }
        for (String name : names.variablesRead) {
            if (!names.variablesBound.contains(name)) {
                throw new IllegalArgumentException("reads a variable, but $" + name + " is not defined");
            }
        }
    }

    /** Takes the functions that jq lets this node call, and all that the enclosing function has defined so far. */
    private void visit(Object node, Set<String> visible, Set<String> siblings) {
        if (node instanceof FunctionDefinition) {
            define(node, visible, siblings);
            return;
        } else if (node instanceof ImportStatement) {
            throw new IllegalArgumentException("imports a module, but a transform can't read files");
        } else if (node instanceof FunctionCall) {
            call(read(node, "name") + "/" + list(node, "args").size(), visible);
        } else if (node instanceof FormattingFilter) {
            call("@" + read(node, "name") + "/0", visible);
        } else if (node instanceof VariableAccess || node instanceof VariableKeyFieldConstruction) {
            variablesRead.add(String.valueOf(read(node, "name")));
        } else if (node instanceof ValueMatcher) {
            variablesBound.add(String.valueOf(read(node, "name")));
        } else if (node instanceof ObjectMatcher.FieldMatcher && Boolean.TRUE.equals(read(node, "dollar"))) {
            variablesBound.add(String.valueOf(read(node, "name")).replace("\"", ""));
        }
        boolean definitionsGoOn = node instanceof SemicolonOperator
                || node instanceof BinaryOperatorExpression
                || node instanceof Tuple
                || node instanceof PipeComponent;
        Set<String> inner = definitionsGoOn ? visible : new HashSet<>(visible);
        for (Object child : Tree.children(node)) {
            visit(child, inner, siblings);
        }
    }

    private void define(Object definition, Set<String> visible, Set<String> siblings) {
        String name = read(definition, "fname") + "/" + list(definition, "args").size();
        if (!visible.add(name) || !siblings.add(name)) {
            throw new IllegalArgumentException("defines " + name + " twice; give each function its own name");
        }
        defined.add(name);
        Set<String> inBody = new HashSet<>(visible);
        for (Object parameter : list(definition, "args")) {
            if (parameter.toString().startsWith("$")) {
                variablesBound.add(parameter.toString().substring(1));
            } else {
                inBody.add(parameter + "/0");
            }
        }
        visit(Tree.child(definition, "body"), inBody, new HashSet<>());
    }

    private void call(String name, Set<String> visible) {
        if (visible.contains(name)) {
            return;
        } else if (name.equals("repeat/1")) {
            throw new IllegalArgumentException(
                    "calls repeat/1, which is not a function here; to apply f again and again, write while(true; f)");
        } else if (!Builtins.NAMES.contains(name)) {
            throw new IllegalArgumentException("calls " + name + ", which is not a function here");
        }
        builtinsCalled.add(name);
    }
}
