package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// differencesText tells how each release's table departs from the merged one.
func differencesText(oldestFirst []*release, merged table) string {
	present, variants := columns{}, map[string]columns{}
	for index, r := range oldestFirst {
		patched := r.table.patched()
		for name := range r.table {
			present.set(name, index, '+')
			if variants[name] == nil {
				variants[name] = columns{}
			}
			for _, line := range r.table.lines(name, patched[name]) {
				variants[name].set(line, index, '+')
			}
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", generatedFrom(releases))
	patched := merged.patched()
	for _, name := range slices.Sorted(maps.Keys(present)) {
		lines := variants[name]
		if merged[name] != nil {
			for _, line := range merged.lines(name, patched[name]) {
				if string(lines[line]) == string(present[name]) {
					delete(lines, line)
				} else if lines[line] == nil {
					lines.set(line, 0, '.')
				}
			}
		}
		if len(lines) > 0 || slices.Contains(present[name], '.') {
			fmt.Fprintf(&out, "%s %s\n", present[name], name)
		}
		for _, line := range slices.Sorted(maps.Keys(lines)) {
			fmt.Fprintf(&out, " %s %s\n", lines[line], line)
		}
	}
	return out.String()
}

// A resource is what a release's discovery says of one, with every API switched on.
type resource struct {
	apiVersion, kind, plural string
	namespaced               bool
	subresources             []string
}

// resources reads the discovery documents that the release keeps beside its source.
func (r *release) resources() (found []resource) {
	for _, file := range must(filepath.Glob(filepath.Join(r.directory("k8s.io/kubernetes/api/discovery"), "api*__v*.json"))) {
		var list struct {
			GroupVersion string
			Resources    []struct {
				Name, Kind string
				Namespaced bool
			}
		}
		must(0, json.Unmarshal(must(os.ReadFile(file)), &list))
		// A subresource follows its resource.
		for _, item := range list.Resources {
			if _, subresource, ok := strings.Cut(item.Name, "/"); ok {
				parent := &found[len(found)-1]
				parent.subresources = append(parent.subresources, subresource)
			} else {
				found = append(found, resource{list.GroupVersion, item.Kind, item.Name, item.Namespaced, nil})
			}
		}
	}
	return found
}

// servedDefinitions gives the names in the OpenAPI that the release keeps beside its source.
func (r *release) servedDefinitions() map[string]json.RawMessage {
	var document struct{ Definitions map[string]json.RawMessage }
	file := filepath.Join(r.directory("k8s.io/kubernetes/api/openapi-spec"), "swagger.json")
	must(0, json.Unmarshal(must(os.ReadFile(file)), &document))
	return document.Definitions
}

// keepServed makes the release's table hold what its server can serve, and no more.
func (r *release) keepServed() {
	r.table = table{}
	served, resources := r.servedDefinitions(), map[string]resource{}
	for _, found := range r.resources() {
		resources[found.apiVersion+" "+found.kind] = found
	}
	for _, found := range r.kinds() {
		if served[found.name()] == nil && found.name() != genericList {
			continue
		}
		r.addKind(found)
		k := r.table[found.name()].kind
		it := resources[k.apiVersion+" "+found.spec.Name.Name]
		*k = kind{k.apiVersion, it.plural, it.namespaced, slices.Contains(it.subresources, "status"), slices.Contains(it.subresources, "scale")}
	}
}

var (
	stableVersion = regexp.MustCompile(`(^|/)v\d+$`)
	// Beta APIs from before 1.24 stayed on by default until they were removed.
	legacyBeta = regexp.MustCompile(`(?s)legacyBetaEnabledByDefaultResources = .*?\n\t}`)
)

func (r *release) isOnByDefault(it resource) bool {
	source := must(os.ReadFile(filepath.Join(r.directory("k8s.io/kubernetes/pkg/controlplane"), "instance.go")))
	row := fmt.Sprintf("%s.SchemeGroupVersion.WithResource(%q)", filepath.Base(it.apiVersion), it.plural)
	return stableVersion.MatchString(it.apiVersion) || strings.Contains(string(legacyBeta.Find(source)), row)
}

var retiredPackages = []string{
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1",
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1beta1",
}

// apisText lists the resources and subresources that are not on in every release, and the removed ones.
func apisText(oldestFirst []*release) string {
	rows, notes, schedules := columns{}, map[string]string{}, map[string]string{}
	for index, r := range oldestFirst {
		for _, it := range r.resources() {
			name, letter := it.apiVersion+" "+it.kind, byte('-')
			if r.isOnByDefault(it) {
				letter = '+'
			}
			rows.set(name, index, letter)
			for _, subresource := range it.subresources {
				rows.set(name+"/"+subresource, index, letter)
			}
		}
	}
	for name, states := range maps.Clone(rows) {
		// A subresource that comes and goes with its resource needs no row.
		if parent := path.Dir(name); string(states) == string(rows[parent]) {
			delete(rows, name)
		}
	}
	for index, r := range oldestFirst {
		for _, t := range r.kinds(retiredPackages...) {
			name := t.apiVersion() + " " + t.spec.Name.Name
			deprecated, removed, replacement := t.lifecycle()
			if removed == "" || t.markers["genclient"] == nil && replacement == "" || strings.HasSuffix(name, "List") {
				continue
			}
			if rows[name] == nil {
				if must(parseMinor(removed)) > oldestFirst[0].minor() {
					continue
				}
				rows.set(name, 0, '.')
				notes[name] = " removed=" + removed
			}
			// A later release may put the dates off, so the last to serve the kind has the say.
			if rows[name][index] != '.' {
				schedules[name] = " deprecated=" + deprecated + " unavailable=" + removed
			}
			if replacement != "" && !strings.Contains(notes[name], " use=") {
				notes[name] += " use=" + replacement
			}
		}
	}
	// The modules no longer have its type.
	rows.set("policy/v1beta1 PodSecurityPolicy", 0, '.')
	notes["policy/v1beta1 PodSecurityPolicy"] = " removed=1.25"
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", generatedFrom(releases))
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		if strings.Trim(string(rows[name]), "+") != "" {
			fmt.Fprintf(&out, "%s %s%s%s\n", rows[name], name, schedules[name], notes[name])
		}
	}
	return out.String()
}

// lifecycle gives the releases in which an alpha or beta kind is deprecated and goes, and the apiVersion that replaces it.
func (t *goType) lifecycle() (deprecated, removed, replacement string) {
	const marker = "k8s:prerelease-lifecycle-gen:"
	if stableVersion.MatchString(t.apiVersion()) || t.markers.first(marker+"introduced") == "" {
		return "", "", ""
	}
	// Unless a marker says otherwise, each stage lasts three releases.
	minor := must(parseMinor(t.markers.first(marker + "introduced")))
	next := func(stage string) string {
		minor += 3
		if given := t.markers.first(marker + stage); given != "" {
			minor = must(parseMinor(given))
		}
		return fmt.Sprintf("1.%d", minor)
	}
	deprecated = next("deprecated")
	removed = next("removed")
	if parts := strings.Split(t.markers.first(marker+"replacement"), ","); len(parts) == 3 {
		replacement = parts[0] + "/" + parts[1]
	}
	return deprecated, removed, replacement
}

func parseMinor(version string) (minor int, err error) {
	_, err = fmt.Sscanf(version, "1.%d", &minor)
	return minor, err
}
