// Command benches is the worker for Kubernetes' own libraries. See ../src/worker.rs.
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

// A request has either Op and Calls, or Repeat.
type request struct {
	Op string
	// Calls holds the documents of each call, as JSON text.
	Calls  [][]string
	Repeat int
}

func main() {
	runtime.GOMAXPROCS(1)
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var calls []call
	for {
		var r request
		err := requests.Decode(&r)
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		if r.Repeat > 0 {
			check(answers.Encode(map[string]any{"seconds": measure(calls, r.Repeat).Seconds()}))
			continue
		}
		calls = make([]call, len(r.Calls))
		outputs := make([]string, len(calls))
		for i, documents := range r.Calls {
			calls[i] = prepare(r.Op, documents)
			outputs[i] = string(must(calls[i]()))
		}
		check(answers.Encode(map[string]any{"outputs": outputs}))
	}
}

func measure(calls []call, repeat int) time.Duration {
	// Garbage from reading the task is not the library's.
	runtime.GC()
	start := cpuTime()
	for range repeat {
		for _, call := range calls {
			must(call())
		}
	}
	return cpuTime() - start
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
