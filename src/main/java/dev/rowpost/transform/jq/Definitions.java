package dev.rowpost.transform.jq;

/** The functions that are written in jq. Each can call those above it, and those in {@link Builtins}'s table. */
final class Definitions {
    static final String SOURCE = """
            def error(message): message | error;
            def map(f): [.[] | f];
            def map_values(f): .[] |= f;
            def del(target): delpaths([path(target)]);
            def in(whole): . as $key | whole | has($key);
            def inside(whole): . as $part | whole | contains($part);
            def abs: if . < 0 then -. end;
            def isfinite: if isinfinite then false else type == "number" end;

            def _of_type($name): select(type == $name);
            def nulls: _of_type("null");
            def booleans: _of_type("boolean");
            def numbers: _of_type("number");
            def strings: _of_type("string");
            def arrays: _of_type("array");
            def objects: _of_type("object");
            def iterables: arrays, objects;
            def scalars: select(. < []);
            def values: select(. > null);
            def normals: select(isnormal);
            def finites: select(isfinite);

            def first: .[0];
            def last: .[-1];
            def nth($at): .[$at];
            def last(items): reduce items as $next (null; $next);
            def limit($count; items):
              if $count < 0 then items
              elif $count == 0 then empty
              else label $done | foreach items as $next ($count; . - 1; $next, (select(. <= 0) | break $done))
              end;
            def nth($at; items):
              if $at < 0 then error("nth doesn't support negative indices")
              else first(foreach items as $next ($at + 1; . - 1; select(. <= 0) | $next))
              end;
            def isempty(items): first((items | false), true);
            def any(items; holds): first((items | select(holds) | true), false);
            def all(items; holds): any(items; holds | not) | not;
            def any(holds): any(.[]; holds);
            def all(holds): all(.[]; holds);
            def any: any(.);
            def all: all(.);
            def IN(items): any(items == .; .);
            def IN(sought; items): any(sought == items; .);
            def range($end): range(0; $end);
            def range($start; $end; $step):
              select($step != 0) | $start | while(if $step > 0 then . < $end else . > $end end; . + $step);

            def recurse(children; holds): recurse(children | select(holds));
            def recurse_down: recurse;
            def paths(holds): path(.. | select(holds)) | select(. != []);
            def paths: paths(true);
            def leaf_paths: paths(scalars);
            def walk(f): def visit: (if . >= {} then .[] |= visit elif . >= [] then map(visit) end) | f; visit;

            def _merge: add // {};
            def from_entries: map({(.key // .Key // .name // .Name): .[if has("value") then "value" else "Value" end]}) | _merge;
            def with_entries(f): to_entries | map(f) | from_entries;
            def INDEX(rows; key): [rows | . as $row | {(key | tostring): $row}] | _merge;
            def INDEX(key): INDEX(.[]; key);
            def unique_by(key): [group_by(key)[][0]];
            def unique: unique_by(.);
            def reverse: length as $count | [.[$count - 1 - range($count)]];
            def transpose: . as $rows | [range(map(length) | max // 0) | . as $column | $rows | map(.[$column])];
            def combinations: if length > 0 then .[0][] as $head | .[1:] | [$head] + combinations else [] end;
            def combinations(count): . as $choices | [range(count) | $choices] | combinations;
            def index(part): indices(part)[0];
            def rindex(part): indices(part)[-1:][0];

            def _regex_and_flags:
              if type == "string" then [.]
              elif type == "array" and . != [] then .
              else error("\\(type) not a string or array")
              end;
            def match(regex; flags): _matches(regex; flags)[];
            def capture(regex; flags): match(regex; flags) | [.captures[] | select(.name) | {(.name): .string}] | _merge;
            def test(regex): (regex | _regex_and_flags) as $given | test($given[0]; $given[1]);
            def match(regex): (regex | _regex_and_flags) as $given | match($given[0]; $given[1]);
            def capture(regex): (regex | _regex_and_flags) as $given | capture($given[0]; $given[1]);
            def scan($regex; $flags): match($regex; "g" + $flags) | if .captures == [] then .string else [.captures[].string] end;
            def scan(regex): scan(regex; null);
            def splits($regex; flags): _between([match($regex; "g" + flags)])[];
            def splits(regex): splits(regex; null);
            def split($regex; flags): [splits($regex; flags)];
            def sub(regex; replacement): sub(regex; replacement; null);
            def gsub(regex; replacement; flags): sub(regex; replacement; flags + "g");
            def gsub(regex; replacement): sub(regex; replacement; "g");

            def todateiso8601: strftime("%FT%TZ");
            def todate: todateiso8601;
            def fromdate: fromdateiso8601;
            """;

    private Definitions() {}
}
