package dev.rowpost.event.shape;

import dev.rowpost.api.TableName;
import dev.rowpost.event.json.ArrayType;
import dev.rowpost.event.json.CompositeType;
import dev.rowpost.event.json.Member;
import dev.rowpost.event.json.ScalarType;
import dev.rowpost.event.json.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Reads the JSON of a shape. Members that it doesn't know are passed over, since a newer schema may add some. */
final class ShapeReader {
    private static final JsonFactory JSON = new JsonFactory();

    private ShapeReader() {}

    static Shape read(long firstSeq, String json) {
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json)) {
            parser.nextToken();
            Object shape = tree(parser);
            return new Shape(
                    firstSeq,
                    new TableName(text(shape, "schema"), text(shape, "table")),
                    list(shape, "key").stream().map(Integer.class::cast).toList(),
                    list(shape, "columns").stream().map(ShapeReader::column).toList(),
                    ((Map<?, ?>) shape).containsKey("view"),
                    ((Map<?, ?>) shape).containsKey("has_children"));
        }
    }

    private static Attribute column(Object column) {
        return new Attribute(
                (Integer) member(column, "id"),
                text(column, "name"),
                text(column, "sql"),
                text(column, "base_sql"),
                (Boolean) member(column, "captured"),
                (Boolean) member(column, "virtual"),
                type(member(column, "type")));
    }

    private static ValueType type(Object type) {
        Map<?, ?> members = (Map<?, ?>) type;
        if (members.containsKey("array")) {
            return new ArrayType(
                    type(member(type, "array")), text(type, "delimiter").charAt(0));
        }
        if (members.containsKey("fields")) {
            return new CompositeType(list(type, "fields").stream()
                    .map(field -> new Member(text(field, "name"), type(member(field, "type"))))
                    .toList());
        }
        return ScalarType.named(String.valueOf(members.get("name")));
    }

    private static String text(Object object, String name) {
        return (String) member(object, name);
    }

    // SQL aggregates no rows to null.
    private static List<?> list(Object object, String name) {
        return member(object, name) instanceof List<?> items ? items : List.of();
    }

    private static Object member(Object object, String name) {
        Object value = ((Map<?, ?>) object).get(name);
        if (value == null) {
            throw new IllegalArgumentException("A stored table shape lacks \"" + name + "\"");
        }
        return value;
    }

    // The library doesn't depend on Jackson's databind, which has the tree model.
    private static Object tree(JsonParser parser) {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_OBJECT) {
            Map<String, Object> members = new HashMap<>();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                parser.nextToken();
                members.put(name, tree(parser));
            }
            return members;
        }
        if (token == JsonToken.START_ARRAY) {
            List<Object> items = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(tree(parser));
            }
            return items;
        }
        return switch (token) {
            case VALUE_STRING -> parser.getString();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getNumberValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> token;
        };
    }
}
