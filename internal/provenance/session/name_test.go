package session

import "testing"

func TestSessionIsNamedAfterItsPlan(t *testing.T) {
	t.Parallel()
	for prompt, want := range map[string]string{
		"Implement this plan: # Retry uploads ## Context They…": "Retry uploads",
		"# Retry uploads ## Context":                            "Retry uploads",
		"run make # it fails":                                   "run make # it fails",
	} {
		if got := Name(prompt); got != want {
			t.Errorf("%q: got %q, want %q", prompt, got, want)
		}
	}
}
