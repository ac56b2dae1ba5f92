// Command gen turns gitleaks' rule set into the tables of package redact.
// It writes rules_gen.go, which carries gitleaks' MIT notice. The gitleaks version is named in this file,
// and our changes to its rules are in amendments.toml. After editing either, run:
//
//	go generate ./internal/store/redact
//	go test ./internal/store/redact
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	gitleaks = "github.com/zricethezav/gitleaks/v8@v8.30.1"
	output   = "rules_gen.go"
)

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	dir, err := download(gitleaks)
	if err != nil {
		return fmt.Errorf("download %s: %w", gitleaks, err)
	}
	license, err := os.ReadFile(filepath.Join(dir, "LICENSE"))
	if err != nil {
		return err
	}
	set, err := load(filepath.Join(dir, "config", "gitleaks.toml"))
	if err != nil {
		return err
	}
	source, err := render(set, string(license))
	if err != nil {
		return err
	}
	return os.WriteFile(output, source, 0o644)
}

// download returns the folder of a module in the module cache.
func download(module string) (string, error) {
	cmd := exec.Command("go", "mod", "download", "-json", module)
	cmd.Dir = os.TempDir() // outside our module, whose go.sum must not change
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	var info struct{ Dir string }
	err = json.Unmarshal(out, &info)
	return info.Dir, err
}
