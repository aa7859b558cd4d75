# Where Rowpost follows a later jq than 1.6, as docs/transforms.md lists. RealJq puts these before each expression.

# jq 1.6 lacks these.
def abs: if . < 0 then -. else . end;
def trim: sub("^\\s+"; "") | sub("\\s+$"; "");
def pick(f): . as $whole | reduce path(f) as $path (null; setpath($path; $whole | getpath($path)));
def scan($re; $flags): match($re; "g" + $flags) | if .captures == [] then .string else [.captures[].string] end;

# jq 1.6 gives one value for limit(0; f), and takes any value as the count.
def limit_1_6($n; f): limit($n; f);
def limit($n; f): if ($n | type) != "number" then error("no number") elif $n == 0 then empty else limit_1_6($n; f) end;
def nth($n; f): if $n < 0 then error("negative") else last(limit($n + 1; f)) end;

# jq 1.6 reads one value more than these need, and runs the s of IN on each value of the source.
def any(g; f): [first(g | f | select(.))] != [];
def all(g; f): [first(g | f | select(not))] == [];
def IN(s): any(s == .; .);
def IN(source; s): any(source == s; .);

# The operator %. Beyond 64 bits, jq's result depends on the processor.
def mod_1_6($a; $b): $a % $b;
def _mod(a; b): b as $b | a as $a | if all($a, $b | numbers; isnan or fabs >= 9223372036854775808 | not) then mod_1_6($a; $b) else error("too large") end;

# Where f gives no value, jq 1.6 deletes the wrong elements of an array, and walk loses the whole object.
def _modify(paths; f):
  reduce path(paths) as $path ({value: ., gone: []};
    [first(.value | getpath($path) | f)] as $new
    | if $new == [] then {value, gone: (.gone + [$path])} else {value: (.value | setpath($path; $new[0])), gone} end)
  | .gone as $gone | .value | delpaths($gone);
def map_values(f): .[] |= f;
def walk(f): if type == "object" then map_values(walk(f)) elif type == "array" then map(walk(f)) else . end | f;

# In a string, jq 1.6 counts bytes and skips matches that overlap.
def indices_1_6($part): indices($part);
def indices($part): if . == null then null elif type == "string" and ($part | type) == "string" then explode | .[$part | explode] else indices_1_6($part) end;
def index($part): indices($part) | .[0];
def rindex($part): indices($part) | .[-1];
