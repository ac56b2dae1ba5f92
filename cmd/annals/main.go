// Annals gives a git repository a memory for coding agents and people.
package main

import (
	"context"
	"os"

	"annals/internal/front/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
