// Command generate writes the built-in schema table to standard output, and the enums to a file.
//
// It reads the API types of each Kubernetes release from the source of its Go modules, which
// holds what OpenAPI leaves out (pointers, omitempty), and refuses to write a table that
// contradicts what Kubernetes publishes: a real server's OpenAPI and client-go's typed schema.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
)

// releases are the module versions that the table covers, newest first.
// The last one is the release of the server whose OpenAPI is given.
var releases = []string{"v0.37.2", "v0.36.8", "v0.35.12", "v0.34.13"}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: generate OPENAPI.json ENUMS.rs (the first is a JSON list of a server's OpenAPI v3 documents)")
	}
	server := readOpenAPI(os.Args[1])
	oldest := openRelease(releases[len(releases)-1])
	known := map[string]bool{}
	for _, found := range oldest.kinds() {
		known[found.name()] = true
	}

	merged := table{}
	var faults []string
	var oldestFirst []*release
	for _, version := range releases {
		release := openRelease(version)
		for _, found := range release.kinds() {
			// The modules keep versions that no server has served for years. Leaving those out
			// keeps short names such as DeploymentSpec unambiguous.
			_, served := server.definitions[found.name()]
			if served || !known[found.name()] || found.name() == genericList {
				release.addKind(found)
			}
		}
		faults = append(faults, release.table.compare("client-go "+version, readTypedSchema(release))...)
		if version == oldest.version {
			faults = append(faults, release.table.compare("the server", server.definitions)...)
		}
		merged.addOlder(release.table)
		oldestFirst = slices.Insert(oldestFirst, 0, release)
	}
	faults = append(faults, merged.takeResources(server)...)
	if len(faults) > 0 {
		log.Fatal(strings.Join(faults, "\n"))
	}
	must(0, os.WriteFile(os.Args[2], []byte(readEnums(oldestFirst).rust()+newerFields(oldestFirst)), 0o644))
	fmt.Print(merged.text())
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
