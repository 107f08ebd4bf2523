"""Random expressions that are well typed, or nearly so."""

import random
import re

# For each type, its literals and then the ways to make one of other types, which stand in angle brackets.
# `<TYPE x:OTHER>` is a macro's body, in which `x` has the type OTHER.
LITERALS = {
    "bool": "true; false",
    "int": "0; 1; 7; -3; 100",
    "uint": "1u",
    "double": "0.5; -2.0; 1e3",
    "string": "''; 'a'; 'a-rather-long-literal-of-some-forty-bytes'; '1.2.3'; 'é'",
    "bytes": "b'ab'",
    "duration": "duration('1m')",
    "timestamp": "timestamp('2030-01-01T00:00:00Z')",
    "ints": "[1, 2]; []",
    "strings": "['a', 'bc']; []",
    "map": "{'a': 'b'}; {}",
    "items": "[]",
    "item": "dyn(1)",
    "dyn": "dyn(1); dyn('a')",
    "maybe": "optional.none(); optional.of('a')",
    "pattern": r"'^a+$'; '[a-z]{1,63}'; '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]+)*$'; ''",
    "quantity": "quantity('1Gi')",
    "ip": "ip('10.0.0.1')",
    "cidr": "cidr('10.0.0.0/8')",
    "url": "url('https://example.test')",
    "semver": "semver('1.0.0')",
    "format": "format.dns1123Label(); format.uri()",
}
FORMS = {
    "bool": """<bool> && <bool>; <bool> || <bool>; !<bool>; <bool> ? <bool> : <bool>; <int> == <int>; <int> < <int>
        <int> >= <double>; <uint> > <int>; <string> == <string>; <string> != <string>; <string> <= <string>
        <bytes> < <bytes>; <duration> > <duration>; <timestamp> < <timestamp>; <ints> == <ints>; <map> != <map>
        <item> == <item>; <items> == <items>; <dyn> == <int>; <dyn> < <dyn>; <maybe> == <maybe>; <item> != null
        <string> in <strings>; <int> in <ints>; <string> in <map>; <dyn> in <dyn>; has(<item>.name); has(<map>.a)
        <string>.startsWith(<string>); <string>.endsWith(<string>); <string>.contains(<string>)
        <string>.matches(<pattern>); matches(<string>, <pattern>); <string>.matches(<string>); <maybe>.hasValue()
        <ints>.all(n, <bool n:int>); <strings>.exists(s, <bool s:string>); <items>.all(x, <bool x:item>)
        <items>.exists_one(y, <bool y:item>); <map>.all(k, <bool k:string>); <dyn>.all(d, <bool d:dyn>)
        <items>.all(x, x.tags.all(s, <bool x:item s:string>)); <ints>.existsOne(i, n, <bool i:int n:int>)
        <strings>.all(n, s, <bool n:int s:string>); <map>.exists(k, s, <bool k:string s:string>)
        <strings>.isSorted(); <ints>.isSorted(); sets.contains(<strings>, <strings>); sets.equivalent(<ints>, <ints>)
        sets.intersects(<items>, <items>); isURL(<string>); isIP(<string>); isCIDR(<string>); isQuantity(<string>)
        isSemver(<string>); isSemver(<string>, true); ip.isCanonical(<string>); <ip>.isLoopback(); <ip> == <ip>
        <cidr>.containsIP(<ip>); <cidr>.containsIP(<string>); <cidr>.containsCIDR(<string>); <cidr> != <cidr>
        <quantity>.isLessThan(<quantity>); <quantity> == <quantity>; <quantity>.isInteger(); <url> == <url>
        <semver>.isGreaterThan(<semver>); <format> == <format>; <format>.validate(<string>).hasValue()
        type(<dyn>) == string; type(<int>) != type(<dyn>); bool(<string>); <strings>.includes(<string>)""",
    "int": """<int> + <int>; <int> - <int>; <int> * <int>; <int> / <int>; <int> % <int>; -<int>; size(<string>)
        <strings>.size(); size(<map>); size(<items>); <dyn>.size(); <ints>[<int>]; <item>.number; int(<string>)
        int(<double>); int(<dyn>); <ints>.sum(); <ints>.max(); <strings>.indexOf(<string>); <string>.indexOf(<string>)
        <string>.lastIndexOf(<string>, <int>); <timestamp>.getHours(); <timestamp>.getDate('UTC'); <ip>.family()
        <duration>.getSeconds(); sign(<quantity>); <quantity>.compareTo(<quantity>); <semver>.major()
        <cidr>.prefixLength(); <bool> ? <int> : <int>; <ints>[?0].orValue(<int>); <dyn> + <int>
        <dyn>.indexOf(<dyn>)""",
    "uint": "uint(<int>); <uint> + <uint>",
    "double": """double(<int>); <double> * <double>; <quantity>.asApproximateFloat()
        <ints>.map(n, <double n:int>).sum()""",
    "string": """<string> + <string>; string(<int>); string(<bytes>); string(<dyn>); string(<ip>); <strings>[<int>]
        <map>[<string>]; <map>.a; <item>.name; <item>.kind; <string>.lowerAscii(); <string>.trim(); <string>.charAt(0)
        <string>.substring(1); <string>.substring(0, <int>); <string>.replace(<string>, <string>); <strings>.join()
        <strings>.join(<string>); <string>.find(<pattern>); <maybe>.orValue(<string>); <maybe>.value(); <strings>.min()
        '%s and %d'.format([<string>, <int>]); '%.2f'.format([<double>]); <string>.format([<dyn>]); <url>.getHost()
        strings.quote(<string>); <bool> ? <string> : <string>; <dyn> + <string>; <item>.namespace""",
    "bytes": "bytes(<string>); <bytes> + <bytes>",
    "duration": "duration(<string>); <duration> + <duration>; <timestamp> - <timestamp>",
    "timestamp": "timestamp(<string>); <timestamp> + <duration>; timestamp(<int>)",
    "ints": """[<int>, <int>]; <ints> + <ints>; <ints>.filter(n, <bool n:int>); <items>.map(x, <int x:item>)
        <ints>.map(n, <bool n:int>, <int n:int>); <item>.sizes; <ints>.sort(); <ints>.reverse(); lists.range(<int>)
        <ints>.slice(1, <int>); [<ints>, <ints>].flatten(); <strings>.transformList(n, s, <int n:int s:string>)""",
    "strings": """[<string>]; [<string>, ?<maybe>]; <strings> + <strings>; <string>.split(<string>); <item>.tags
        <string>.split('/', 2); <string>.findAll(<pattern>); <map>.map(k, <string k:string>); <strings>.distinct()
        <items>.map(x, <string x:item>); <strings>.filter(s, <bool s:string>); <map>.filter(k, <bool k:string>)
        <bool> ? <strings> : <strings>; <strings>.sort(); optional.unwrap([<maybe>])""",
    "map": """{<string>: <string>}; {'a': <string>, ?'b': <maybe>}; <map>.transformMap(k, s, <string k:string s:string>)
        <strings>.transformMapEntry(n, s, {s: <string s:string>})""",
    "items": "[<item>]; <items> + <items>; <items>.filter(x, <bool x:item>); <items>.sortBy(x, <string x:item>)",
    "item": "<items>[<int>]; <items>.first().value(); <bool> ? <item> : <item>",
    "dyn": "dyn(<string>); dyn(<items>); <dyn>.a; <dyn>[<int>]; <dyn> + <dyn>; <bool> ? <dyn> : <int>",
    "maybe": """<item>.?name; <map>[?<string>]; <strings>[?0]; optional.of(<string>); <maybe>.or(<maybe>)
        optional.ofNonZeroValue(<string>); <maybe>.optMap(s, <string s:string>); <items>[?0].name; <strings>.last()
        <maybe>.optFlatMap(s, <maybe s:string>)""",
    "quantity": "quantity(<string>); <quantity>.add(<int>); <quantity>.sub(<quantity>)",
    "ip": "ip(<string>); <cidr>.ip()",
    "cidr": "cidr(<string>); <cidr>.masked()",
    "url": "url(<string>)",
    "semver": "semver(<string>); semver(<string>, true)",
    "format": "format.named(<string>).value()",
}
# Each may stand for a value of any type, and some of them are valid.
ODDITIES = r"""null; [1, 'a']; [1, dyn(1)]; {'a': 1, 'b': 'c'}; [[], [1]]; [int, string]; unknown; 'a'.unknown()
    duration('1x'); timestamp('now'); int('a'); uint(-1); duration(1); 'a'.matches('('); 'a'.find('[')
    '%d'.format(['a']); '%s %s'.format([1]); '%s'.format([1, 2]); '%y'.format([1]); has(a); [].all(1, true); 1 +; `a`
    [].all(a, a, true); quantity('1').sign(); 'a'.reverse(); Object{}; jsonpatch.escapeKey('a'); [][0]; {}.a; namespace
    optional.none().value(); [null, duration('1s')]; net.IP; [].existsOne(a, true)
    dyn; 1.all(a, true); 'a'.matches('(a{100}){100}')"""

HOLE = re.compile(r"<(\w+)((?: \w+:\w+)*)>")
Names = dict[str, list[str]]


def choices(text: str) -> list[str]:
    return [choice.strip() for choice in re.split(r";|\n", text) if choice.strip()]


class Writer:
    """`names` has, for some types, the expressions that read the data."""

    def __init__(self, rng: random.Random, names: Names, mistakes: float) -> None:
        self.rng = rng
        self.names = names
        self.mistakes = mistakes

    def write(self, wanted: str, depth: int, scope: dict[str, str] | None = None) -> str:
        scope = scope or {}
        if self.rng.random() < self.mistakes:
            return self.mistake(wanted, depth, scope)
        if depth == 0 or wanted not in FORMS or (depth < 3 and self.rng.random() < 0.45):
            return self.leaf(wanted, scope)

        def fill(hole: re.Match[str]) -> str:
            bound = dict(binding.split(":") for binding in hole[2].split())
            part = self.write(hole[1], depth - 1, {**scope, **bound})
            return part if re.fullmatch(r"[\w.]+", part) and not part[0].isdigit() else f"({part})"

        return HOLE.sub(fill, self.rng.choice(choices(FORMS[wanted])))

    def leaf(self, wanted: str, scope: dict[str, str]) -> str:
        fields = {"string": ".name", "int": ".number", "strings": ".tags", "ints": ".sizes"}
        local = [name for name, kind in scope.items() if kind == wanted]
        local += [name + fields[wanted] for name, kind in scope.items() if kind == "item" and wanted in fields]
        if local and self.rng.random() < 0.7:
            return self.rng.choice(local)
        if wanted in self.names and (wanted in ("item", "items") or self.rng.random() < 0.75):
            return self.rng.choice(self.names[wanted])
        return self.rng.choice(choices(LITERALS[wanted]))

    def mistake(self, wanted: str, depth: int, scope: dict[str, str]) -> str:
        kind = self.rng.random()
        if kind < 0.5:
            return self.write(self.rng.choice(list(LITERALS)), min(depth, 1), scope)
        if kind < 0.65:
            return self.leaf(wanted, scope) + "s"
        return self.rng.choice(choices(ODDITIES))
