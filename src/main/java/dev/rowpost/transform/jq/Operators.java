package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntPredicate;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeComparator;
import net.thisptr.jackson.jq.internal.operators.BinaryOperator;

/** Replaces the operators in which the library would take two large ids as equal, or let an integer overflow. */
final class Operators {
    static final JsonNodeComparator EXACT = new JsonNodeComparator() {
        private static final long serialVersionUID = 1L;

        @Override
        protected int compareNumberNode(JsonNode left, JsonNode right) {
            if (left.doubleValue() != right.doubleValue()) {
                return super.compareNumberNode(left, right);
            }
            boolean inexact = left.isDouble()
                    || right.isDouble()
                    || Double.isInfinite(left.doubleValue())
                    || left.doubleValue() == 0;
            return inexact ? 0 : left.decimalValue().compareTo(right.decimalValue());
        }
    };

    private record Comparison(String image, IntPredicate holds) implements BinaryOperator {
        @Override
        public JsonNode apply(ObjectMapper mapper, JsonNode left, JsonNode right) {
            return BooleanNode.valueOf(holds.test(EXACT.compare(left, right)));
        }
    }

    private record Arithmetic(String image, BinaryOperator usual, DoubleBinaryOperator onDoubles)
            implements BinaryOperator {
        @Override
        public JsonNode apply(ObjectMapper mapper, JsonNode left, JsonNode right) throws JsonQueryException {
            if (left.isNumber() && right.isNumber()) {
                double result = onDoubles.applyAsDouble(left.doubleValue(), right.doubleValue());
                if (Math.abs(result) > 0x1p63 - 0x1p12) {
                    return DoubleNode.valueOf(result);
                }
            } else if (image.equals("*") && (left.isTextual() || right.isTextual())) {
                Budget.current().requireSize(factor(left) * factor(right));
            }
            return usual.apply(mapper, left, right);
        }

        private static double factor(JsonNode value) {
            return value.isTextual() ? Math.max(1, value.textValue().length()) : value.doubleValue();
        }
    }

    private record Division(String image, BinaryOperator usual) implements BinaryOperator {
        @Override
        public JsonNode apply(ObjectMapper mapper, JsonNode left, JsonNode right) throws JsonQueryException {
            return left.isTextual() && right.isTextual()
                    ? Searches.split(left, right)
                    : usual.apply(mapper, left, right);
        }
    }

    private Operators() {}

    static BinaryOperator replace(BinaryOperator operator) {
        String image = operator.image();
        return switch (image) {
            case "==" -> new Comparison(image, order -> order == 0);
            case "!=" -> new Comparison(image, order -> order != 0);
            case "<" -> new Comparison(image, order -> order < 0);
            case "<=" -> new Comparison(image, order -> order <= 0);
            case ">" -> new Comparison(image, order -> order > 0);
            case ">=" -> new Comparison(image, order -> order >= 0);
            case "+" -> new Arithmetic(image, operator, Double::sum);
            case "-" -> new Arithmetic(image, operator, (left, right) -> left - right);
            case "*" -> new Arithmetic(image, operator, (left, right) -> left * right);
            case "/" -> new Division(image, operator);
            default -> operator;
        };
    }
}
