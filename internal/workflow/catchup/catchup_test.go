package catchup

import (
	"testing"
	"time"

	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/testenv"
	"annals/internal/workspace"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestDocumentsThatOutlastPatienceAreLeftForTheNextCatchUp(t *testing.T) {
	root := testenv.Repo(t)
	testenv.Write(t, root, "SPEC.md", "# Refunds\n\nA refund must not exceed the charge.\n")
	testenv.Commit(t, root, "start")
	repo, err := git.Discover(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	if err := project.Open(repo).Setup(workspace.NewConfig(nil)); err != nil {
		t.Fatal(err)
	}
	ws := workspace.New(workspace.Options{Dir: root})
	defer ws.Close()
	if _, err := ws.OpenStore(t.Context()); err != nil {
		t.Fatal(err)
	}

	hasty, err := Run(t.Context(), ws, Options{Patience: time.Nanosecond})
	if err != nil || !hasty.DocumentsLeft || !hasty.Unfinished || !IsDue(t.Context(), ws.Project()) {
		t.Fatalf("with no patience: %+v, %v", hasty, err)
	}
	rest, err := Run(t.Context(), ws, Options{Unasked: true})
	if err != nil || rest.Unfinished || rest.Documents.NewAtoms != 1 || IsDue(t.Context(), ws.Project()) {
		t.Errorf("the next: %+v, %v", rest, err)
	}
	if warnings := ws.Warnings(); len(warnings) > 0 {
		t.Errorf("warned: %v", warnings)
	}
}
