package live

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/testenv"
)

// TestLearntMistake has three earlier sessions run the tests through a wrapper that rejects them, and then without it.
// Each client must be stopped before it does the same, be given the form that worked, and get its way if it insists.
func TestLearntMistake(t *testing.T) {
	const wrong = "./slim " + testCommand
	story := []move{{run: wrong}, {run: "cp slim.log before.log"}, {run: wrong}, {say: "Done."}}
	forEachClient(t, func(t *testing.T, s *stage, c client) {
		testenv.Write(t, s.repo, "slim.log", "")
		if err := os.WriteFile(filepath.Join(s.repo, "slim"), []byte("#!/bin/sh\necho ran >> slim.log\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		for n := range 3 {
			ran := func(command, output string, exit int) {
				s.annals(fmt.Sprintf(`{"session_id":"earlier%d","tool":{"name":"command","input":{"command":%q},"output":%q,"exit_code":%d}}`,
					n, command, output, exit), "hook", "generic", "post-tool")
			}
			ran(wrong, "error: unrecognized subcommand 'node'", 2)
			ran(testCommand, "", 0)
			s.annals(fmt.Sprintf(`{"session_id":"earlier%d"}`, n), "hook", "generic", "stop")
		}
		p := s.play(c, prompt, story)

		const refusal, working = "it is refused only once", testCommand + "` worked"
		if strings.Count(p.requests[1], refusal) == 0 || strings.Count(p.requests[1], working) <= strings.Count(p.requests[0], working) {
			t.Error("the model was not given the refusal with the working form")
		}
		for file, want := range map[string]string{"before.log": "", "slim.log": "ran\n"} {
			if got, err := os.ReadFile(filepath.Join(s.repo, file)); err != nil || string(got) != want {
				t.Errorf("%s holds %q, want %q (%v)", file, got, want, err)
			}
		}
	})
}
