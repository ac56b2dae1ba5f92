package testrun

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"testing"
)

func TestDefects4JFailuresSurviveANewJavaAndStayApart(t *testing.T) {
	file, err := os.Open("../../../shared/data/defects4j/pairs.jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the shared data is absent")
	} else if err != nil {
		t.Fatal(err)
	}
	defer file.Close()

	type record struct{ project, triple string }
	bugs := map[record][]any{}
	total, same := 0, 0
	for lines := json.NewDecoder(file); lines.More(); total++ {
		var pair struct {
			Project, Test, Java7, Java8 string
			Bug                         any
		}
		if err := lines.Decode(&pair); err != nil {
			t.Fatal(err)
		}
		old, recent := triples(Parse(pair.Java7, Options{}, true)), triples(Parse(pair.Java8, Options{}, true))
		if len(old) != 1 || len(recent) != 1 {
			t.Fatalf("%s: got %q and %q, want one failure each", pair.Test, old, recent)
		}
		if old[0] == recent[0] {
			same++
		}
		key := record{pair.Project, old[0]}
		bugs[key] = append(bugs[key], pair.Bug)
	}

	shared := 0
	for _, group := range bugs {
		for _, bug := range group {
			if bug != group[0] {
				shared += len(group)
				break
			}
		}
	}
	t.Logf("of %d failures, %d are the same under both versions and %d share with another bug", total, same, shared)
	if same*100 < total*98 || shared*100 > total*3 {
		t.Error("want at least 98% the same and at most 3% shared")
	}
}
