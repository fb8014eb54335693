// Command demo writes the sample behind --demo to standard output, as gzip.
package main

import (
	"compress/gzip"
	"errors"
	"log"
	"os"

	"prunectl/prune/sessiontest"
)

func main() {
	out := gzip.NewWriter(os.Stdout)
	_, err := out.Write(sessiontest.Demo())
	if err = errors.Join(err, out.Close()); err != nil {
		log.Fatal(err)
	}
}
