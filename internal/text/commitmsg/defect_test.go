package commitmsg

import "testing"

func TestOnlyASubjectThatSaysWhatWasWrongNamesADefect(t *testing.T) {
	for subject, want := range map[string]bool{
		"fix(cookie): keep a value that has an equals sign": true,
		"Fix the crash when a door sticks":                  true,
		"parser: skip comments inside a list":               true,
		"Fix the address of the second mirror":              true,
		"Apply go fix -rangeint ./...":                      false,
		"address the review comments":                       false,
		"fix: PR feedback on the parser":                    false,
		"Fix eslint warnings in the router":                 false,
		"a few more small fixes":                            false,
		"Reshuffle the case statement for clarity":          false,
		"right key, but still wrong door. now it opens":     false,
		"fix: func name in doc strings":                     false,
		"fix tests":                                         false,
		"":                                                  false,
	} {
		if got := NamesDefect(subject); got != want {
			t.Errorf("%q: got %v", subject, got)
		}
	}
}
