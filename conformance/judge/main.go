// Command judge answers patch questions with the libraries that Kubernetes itself uses.
//
// It reads one question a line from standard input and writes one answer a line.
// With the argument "types" it prints the Go type graph that drives the case generator.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
)

func main() {
	var err error
	if len(os.Args) == 2 && os.Args[1] == "types" {
		err = writeTypes(os.Stdout)
	} else {
		err = serve(os.Stdin, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func serve(in io.Reader, out io.Writer) error {
	questions, answers := json.NewDecoder(bufio.NewReader(in)), json.NewEncoder(out)
	for {
		var q question
		if err := questions.Decode(&q); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := answers.Encode(q.answer()); err != nil {
			return err
		}
	}
}
