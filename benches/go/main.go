// Command benches times Kubernetes' own libraries on the tasks that it reads, one a line.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"runtime"
	"syscall"
	"time"
)

type task struct {
	Op string
	// Calls holds the documents of each call, as JSON text.
	Calls [][]string
	// Repeat is how many times to make all the calls.
	Repeat int
}

type timing struct {
	Outputs []string `json:"outputs"`
	// Seconds is the CPU time of all repeats.
	Seconds float64 `json:"seconds"`
}

func main() {
	runtime.GOMAXPROCS(1)
	tasks, timings := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var t task
		err := tasks.Decode(&t)
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		check(timings.Encode(t.run()))
	}
}

func (t task) run() timing {
	calls := make([]call, len(t.Calls))
	for i, documents := range t.Calls {
		calls[i] = prepare(t.Op, documents)
	}
	outputs := make([][]byte, len(calls))
	// Garbage from reading the task is not the library's.
	runtime.GC()
	start := cpuTime()
	for range t.Repeat {
		for i, call := range calls {
			outputs[i] = must(call())
		}
	}
	result := timing{Seconds: (cpuTime() - start).Seconds()}
	for _, output := range outputs {
		result.Outputs = append(result.Outputs, string(output))
	}
	return result
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
