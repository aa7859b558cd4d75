package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Arrays;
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
        public int compare(JsonNode left, JsonNode right) {
            return left instanceof TextNode && right instanceof TextNode
                    ? Sorting.byCodePoints(left.textValue(), right.textValue())
                    : super.compare(left, right);
        }

        @Override
        protected int compareObjectNode(JsonNode left, JsonNode right) {
            String[] names = Sorting.names(left);
            int order = Arrays.compare(names, Sorting.names(right), Sorting::byCodePoints);
            for (int i = 0; order == 0 && i < names.length; i++) {
                order = compare(left.get(names[i]), right.get(names[i]));
            }
            return order;
        }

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
                boolean needsLong = left.isIntegralNumber()
                        && right.isIntegralNumber()
                        && (isLarge(left.doubleValue()) || isLarge(right.doubleValue()) || isLarge(result));
                if (!needsLong || Math.abs(result) > 0x1p63 - 0x1p12) {
                    return ExactNumber.of(result);
                }
            } else if (image.equals("-") && left.isArray() && right.isArray()) {
                return Sorting.difference(left, right);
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
            if (left.isNumber() && right.isNumber() && right.doubleValue() != 0) {
                return ExactNumber.of(left.doubleValue() / right.doubleValue());
            }
            return left.isTextual() && right.isTextual()
                    ? Searches.split(left, right)
                    : usual.apply(mapper, left, right);
        }
    }

    private record Remainder(String image, BinaryOperator usual) implements BinaryOperator {
        @Override
        public JsonNode apply(ObjectMapper mapper, JsonNode left, JsonNode right) throws JsonQueryException {
            // jq's result for these depends on the processor.
            if (left.isNumber() && right.isNumber() && !(left.canConvertToLong() && right.canConvertToLong())) {
                throw new JsonQueryException("%s and %s cannot be divided (remainder) within 64 bits", left, right);
            }
            return usual.apply(mapper, left, right);
        }
    }

    private Operators() {}

    static JsonNode negate(JsonNode value) throws JsonQueryException {
        if (!value.isNumber()) {
            throw new JsonQueryException("%s cannot be negated", value);
        }
        return value.isLong() && value.longValue() != Long.MIN_VALUE
                ? LongNode.valueOf(-value.longValue())
                : ExactNumber.of(-value.doubleValue());
    }

    private static boolean isLarge(double value) {
        return Math.abs(value) >= ExactNumber.MAX_EXACT;
    }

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
            case "%" -> new Remainder(image, operator);
            default -> operator;
        };
    }
}
