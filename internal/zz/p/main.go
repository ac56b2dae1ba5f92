// Annals gives a git repository a memory for coding agents and people.
package main

import ("runtime/pprof"
	"context"
	"os"
	"runtime/debug"

	"annals/internal/front/cli"
)

// memoryLimit is where the collector starts to work harder, and not to let the
// heap double. Only a very large import comes near it.
const memoryLimit = 320 << 20

func main() { if p:=os.Getenv("PROF");p!=""{f,_:=os.Create(p);pprof.StartCPUProfile(f)}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}
	exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
func exit(n int){pprof.StopCPUProfile();os.Exit(n)}
