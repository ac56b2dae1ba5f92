package main

import (
	"fmt"
	"strings"
	"testing"

	"annals/internal/testenv"
)

func TestDocumentWithTooManyAtomsIsSkippedByName(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads a long document")
	}
	t.Parallel()
	dir := initialized(t)
	var long strings.Builder
	for n := range 20_001 {
		fmt.Fprintf(&long, "- The system shall keep record %d.\n", n)
	}
	testenv.Write(t, dir, "long.md", long.String())
	testenv.Write(t, dir, "short.md", "The kiosk shall print a receipt for each parcel.\n")
	done := annals(t, dir, "ingest")
	expect(t, done, "skipped.0.path", "long.md")
	expect(t, done, "skipped.0.reason", "too_large")
	expect(t, annals(t, dir, "list", "--type", "atom"), "total", 1)
}
