package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A table maps full definition names to definitions.
type table map[string]*definition

type definition struct {
	// opaque is set for a type with its own JSON form, such as a Quantity. It has no fields.
	opaque string
	atomic bool
	fields map[string]field
	kind   *kind
}

type kind struct {
	apiVersion string
	// plural is empty for what is not a resource, such as a list or a Scale.
	plural                    string
	namespaced, status, scale bool
}

type field struct {
	// wrappers is a run of "[]" and "{}" around base, a scalar or a full definition name.
	wrappers, base               string
	pointer, omitEmpty, omitZero bool
	strategy, mergeKey           string
	topology
}

// topology is what server-side apply needs to know of a field.
type topology struct {
	// list is "", "set" or "keys=a,b". mapType is "", "atomic" or "granular".
	list, mapType string
	defaultJSON   string
}

func keyedList(keys []string) string {
	return "keys=" + strings.Join(slices.Sorted(slices.Values(keys)), ",")
}

// addOlder adds what newer releases have removed. Where both have a field, the newer one stays.
func (t table) addOlder(older table) {
	for name, old := range older {
		current, exists := t[name]
		if !exists {
			t[name] = old
			continue
		}
		for key, value := range old.fields {
			if _, exists := current.fields[key]; !exists {
				current.fields[key] = value
			}
		}
	}
}

// patched gives the definitions that have a merge or replace strategy somewhere below them.
func (t table) patched() map[string]bool {
	found := map[string]bool{}
	for count := -1; count < len(found); {
		count = len(found)
		for name, def := range t {
			for _, f := range def.fields {
				if found[f.base] || strings.Contains(f.strategy, "merge") || strings.Contains(f.strategy, "replace") {
					found[name] = true
				}
			}
		}
	}
	return found
}

// text is the format that schemas/src/lib.rs describes.
func (t table) text() string {
	lines := []string{"# " + generatedFrom(inTable)}
	patched := t.patched()
	for _, name := range slices.Sorted(maps.Keys(t)) {
		lines = append(lines, t.lines(name, patched[name])...)
	}
	return strings.Join(lines, "\n") + "\n"
}

// lines are those of one definition.
func (t table) lines(name string, patched bool) (lines []string) {
	line := func(indent string, words ...string) {
		words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
		lines = append(lines, indent+strings.Join(words, " "))
	}
	def := t[name]
	line("", name, def.opaque, when(def.atomic, "atomic"), when(patched, "patched"))
	if k := def.kind; k != nil {
		line("@", k.apiVersion, k.plural, when(k.namespaced, "namespaced"), when(k.status, "status"), when(k.scale, "scale"))
	}
	// The order in which the engine searches fields, so that it need not sort them at start-up.
	shortestFirst := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	samePackage := name[:strings.LastIndex(name, ".")+1]
	for _, key := range slices.SortedFunc(maps.Keys(def.fields), shortestFirst) {
		f := def.fields[key]
		overrides := f.mapType != "" && f.wrappers == "" && t[f.base] != nil
		words := []string{
			key + when(f.omitEmpty, "?"),
			when(f.pointer, "*") + f.wrappers + when(overrides, "~") + strings.TrimPrefix(f.base, samePackage),
			when(f.omitZero, "omitzero"), f.list, f.mapType,
		}
		words = append(words, strings.Split(f.strategy, ",")...)
		line(" ", append(words, when(f.mergeKey != "", "by="+f.mergeKey), when(f.defaultJSON != "", "="+f.defaultJSON))...)
	}
	return lines
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
