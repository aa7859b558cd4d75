package dev.rowpost.sink.opensearch;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Turns PostGIS's text, hexadecimal EWKB, into GeoJSON. Z and M values are left out, and an empty geometry is null. */
final class Geometries {
    /** By EWKB's type number, from 1. Curves and surfaces have no GeoJSON. */
    private static final List<String> TYPES = List.of(
            "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection");

    private static final int HAS_Z = 0x80000000;
    private static final int HAS_M = 0x40000000;
    private static final int HAS_SRID = 0x20000000;

    private Geometries() {}

    /** {@code [x, y]}, which every version of a point field takes, or an array of those. */
    static JsonNode point(String text) {
        JsonNode shape = shape(text);
        if (!shape.isNull() && !shape.path("type").asString().endsWith("Point")) {
            throw new IllegalArgumentException("not a point");
        }
        return shape.isNull() ? shape : shape.path("coordinates");
    }

    static JsonNode shape(String text) {
        return read(ByteBuffer.wrap(HexFormat.of().parseHex(text)));
    }

    private static JsonNode read(ByteBuffer in) {
        in.order(in.get() == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        int header = in.getInt();
        int number = header & 0xffff;
        if (number < 1 || number > TYPES.size()) {
            throw new IllegalArgumentException("not a simple feature");
        }
        if ((header & HAS_SRID) != 0) {
            in.getInt();
        }
        int skipped = Double.BYTES * Integer.bitCount(header & (HAS_Z | HAS_M));
        String type = TYPES.get(number - 1);
        JsonNode parts = switch (type) {
            case "Point" -> position(in, skipped);
            case "LineString" -> list(in, () -> position(in, skipped));
            case "Polygon" -> list(in, () -> list(in, () -> position(in, skipped)));
            case "GeometryCollection" -> list(in, () -> read(in));
            default -> list(in, () -> read(in).path("coordinates"));
        };
        return parts.isEmpty()
                ? Cluster.JSON.nullNode()
                : Cluster.JSON
                        .createObjectNode()
                        .put("type", type)
                        .set(type.endsWith("Collection") ? "geometries" : "coordinates", parts);
    }

    private static JsonNode position(ByteBuffer in, int skipped) {
        double x = in.getDouble();
        double y = in.getDouble();
        in.position(in.position() + skipped);
        return Double.isNaN(x)
                ? Cluster.JSON.createArrayNode()
                : Cluster.JSON.createArrayNode().add(x).add(y);
    }

    private static JsonNode list(ByteBuffer in, Supplier<JsonNode> item) {
        ArrayNode items = Cluster.JSON.createArrayNode();
        for (int left = in.getInt(); left > 0; left--) {
            JsonNode next = item.get();
            if (!next.isEmpty()) {
                items.add(next);
            }
        }
        return items;
    }
}
