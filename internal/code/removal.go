package code

import (
	"path"
	"slices"
	"strings"
)

// A removal is the code, other than tests, that a change took away.
type removal struct {
	names    map[string]bool // defined before, and in no revised file now
	subjects map[string]bool // those names, folded
	files    map[string]bool // the folded stems of files that were left with no code
}

func removalOf(revisions []Revision, now map[string]Outline) removal {
	remaining := map[string]bool{}
	for _, outline := range now {
		for _, name := range outline.Defines {
			remaining[name] = true
		}
	}
	r := removal{names: map[string]bool{}, subjects: map[string]bool{}, files: map[string]bool{}}
	for _, revision := range revisions {
		for _, name := range revision.Before.Defines {
			if remaining[name] {
				continue
			}
			r.names[name], r.subjects[subject(name)] = true, true
			if len(now[revision.Path].Defines) == 0 {
				r.files[fileSubject(revision.Path)] = true
			}
		}
	}
	delete(r.subjects, "")
	return r
}

// explains reports whether a test in file used, or was named after, something that is gone.
func (r removal) explains(file string, test Function) bool {
	isGone := func(name string) bool { return r.subjects[subject(name)] }
	return r.files[fileSubject(file)] ||
		slices.ContainsFunc(test.Uses, func(name string) bool { return r.names[name] }) ||
		slices.ContainsFunc(strings.Split(test.Name, "/"), func(part string) bool {
			first, _, _ := strings.Cut(part, "_") // as in TestParse_empty
			return isGone(part) || isGone(first)
		})
}

// retired returns the files that have no test left, and of whose tests most went
// with their code. The rest may have reached that code in a way that no name shows.
func (c change) retired(removed removal) map[string]bool {
	lead := map[string]int{} // by file, how many more of its dropped tests went with their code than did not
	retired := map[string]bool{}
	for _, id := range c.dropped {
		if removed.explains(id.path, c.original[id]) {
			lead[id.path]++
		} else {
			lead[id.path]--
		}
		retired[id.path] = lead[id.path] > 0 && len(c.now[id.path].Tests) == 0
	}
	return retired
}

// subject folds a name so that those of a test and of what it tests are equal.
func subject(name string) string {
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-.()", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
	for _, suffix := range []string{"tests", "test", "spec"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.TrimPrefix(name, "test")
}

func fileSubject(file string) string {
	return subject(strings.TrimSuffix(path.Base(file), path.Ext(file)))
}
