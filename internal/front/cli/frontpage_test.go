package cli

import "testing"

func TestTheFrontPageNamesRealCommands(t *testing.T) {
	root := (&program{}).root(nil)
	for _, command := range everydayCommands {
		if found, _, err := root.Find([]string{command[0]}); err != nil || found == root {
			t.Errorf("%s is no command: %v", command[0], err)
		}
	}
}
