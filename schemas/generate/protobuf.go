package main

import (
	"fmt"
	"go/ast"
	"log"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// protobufText is the table of messages that cluster/src/protobuf/table.rs describes.
func protobufText(oldestFirst []*release) string {
	present, fields := columns{}, map[string]columns{}
	for index, r := range oldestFirst {
		for heading, lines := range r.messages() {
			present.set(heading, index, '+')
			if fields[heading] == nil {
				fields[heading] = columns{}
			}
			for _, line := range lines {
				fields[heading].set(line, index, '+')
			}
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", generatedFrom(releases))
	for _, heading := range slices.Sorted(maps.Keys(present)) {
		fmt.Fprintln(&out, heading)
		for _, line := range slices.Sorted(maps.Keys(fields[heading])) {
			states := string(fields[heading][line])
			fmt.Fprintf(&out, " %s%s\n", strings.TrimLeft(line, "0"), when(states != string(present[heading]), " "+states))
		}
	}
	return out.String()
}

// A messageReader gathers the lines of a release's messages, by their headings.
type messageReader struct {
	*release
	lines   map[string][]string
	numbers map[*goPackage]map[string]int
}

// messages are those that a request's body can hold.
func (r *release) messages() map[string][]string {
	reader := messageReader{r, map[string][]string{}, map[*goPackage]map[string]int{}}
	served := r.servedDefinitions()
	for _, t := range r.kinds() {
		name := t.spec.Name.Name
		isBody := name == "DeleteOptions" || t.pkg.path != metaPackage && !strings.HasSuffix(name, "List")
		if isBody && served[t.name()] != nil {
			reader.add(t)
		}
	}
	return reader.lines
}

// messageName is short, as in apps/v1.Deployment. It starts with a kind's apiVersion.
func messageName(t *goType) string {
	if t.pkg.path == metaPackage {
		return "meta." + t.spec.Name.Name
	}
	return t.apiVersion() + "." + t.spec.Name.Name
}

func (m messageReader) add(t *goType) {
	name := messageName(t)
	if _, exists := m.lines[name]; exists {
		return
	}
	m.lines[name] = nil
	declared := m.structOf(t)
	for _, member := range declared.spec.Type.(*ast.StructType).Fields.List {
		expr := member.Type
		star, pointer := expr.(*ast.StarExpr)
		if pointer {
			expr = star.X
		}
		var goName string
		if len(member.Names) > 0 {
			goName = member.Names[0].Name
		} else if goName = m.named(declared, expr).spec.Name.Name; goName == "TypeMeta" {
			continue // The envelope has it.
		}
		number := m.numbersOf(t.pkg)[t.spec.Name.Name+"."+goName]
		if number == 0 {
			log.Fatalf("%s.%s has no field number in %s", t.name(), goName, m.version)
		}
		options := strings.Split(reflect.StructTag(must(strconv.Unquote(member.Tag.Value))).Get("json"), ",")
		key := options[0] + when(slices.Contains(options[1:], "omitempty"), "?") + when(slices.Contains(options[1:], "omitzero"), "!")
		if options[0] == "" {
			key = "-"
		}
		spelling := strings.Replace(m.spell(declared, expr), name[:strings.LastIndex(name, ".")+1], ".", 1)
		// The zeros make the lines sort by number.
		m.lines[name] = append(m.lines[name], fmt.Sprintf("%04d %s %s%s", number, key, when(pointer, "*"), spelling))
	}
}

// spell gives a field's type, and adds the message that it names.
func (m messageReader) spell(t *goType, expr ast.Expr) string {
	target := m.named(t, expr)
	switch {
	case target == nil:
	case target.spec.Assign.IsValid():
		return m.spell(target, target.spec.Type)
	case opaque[target.name()] != "":
		if strings.HasPrefix(target.spec.Name.Name, "JSONSchemaPropsOr") {
			m.add(target.pkg.types["JSONSchemaProps"])
		}
		return target.spec.Name.Name
	case m.structOf(target) != nil:
		m.add(target)
		return messageName(target)
	case m.numbersOf(target.pkg)[target.spec.Name.Name+".Items"] != 0:
		// A map's value cannot be repeated, so such a list has a message of its own.
		if m.spell(target, target.spec.Type) != "[]string" {
			log.Fatalf("%s: no rule for such a list", target.name())
		}
		return "Strings"
	default:
		return m.spell(target, target.spec.Type)
	}
	switch expr := expr.(type) {
	case *ast.MapType:
		return "{}" + m.spell(t, expr.Value)
	case *ast.ArrayType:
		if item, ok := expr.Elt.(*ast.Ident); !ok || item.Name != "byte" {
			return "[]" + m.spell(t, expr.Elt)
		}
	case *ast.StarExpr:
		return m.spell(t, expr.X)
	}
	_, scalar := m.typeOf(t, expr)
	return scalar
}

var unmarshalLine = regexp.MustCompile(`^func \(m \*(\w+)\) Unmarshal\(|^\t\tcase (\d+):|wrong wireType = %d for field (\w+)"`)

// numbersOf gives the number of each "Type.Field". It reads the generated decoders, as struct tags
// are only advice to their generator.
func (m messageReader) numbersOf(pkg *goPackage) map[string]int {
	if m.numbers[pkg] != nil {
		return m.numbers[pkg]
	}
	found := map[string]int{}
	m.numbers[pkg] = found
	source, err := os.ReadFile(filepath.Join(m.directory(pkg.path), "generated.pb.go"))
	if err != nil {
		return found
	}
	var message string
	var number int
	for line := range strings.Lines(string(source)) {
		if !strings.Contains(line, "Unmarshal(") && !strings.Contains(line, "case ") && !strings.Contains(line, "wrong") {
			continue
		}
		switch match := unmarshalLine.FindStringSubmatch(line); {
		case match == nil:
		case match[1] != "":
			message = match[1]
		case match[2] != "":
			number = must(strconv.Atoi(match[2]))
		default:
			found[message+"."+match[3]] = number
		}
	}
	return found
}
