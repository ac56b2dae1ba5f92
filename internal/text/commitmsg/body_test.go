package commitmsg

import "testing"

func TestReasonLeavesOutWhatExplainsNothing(t *testing.T) {
	for body, want := range map[string]string{
		"And add tests": "",
		"It never matched.\n\nAlso update the docs.\n\nCloses #12": "It never matched.",
		"Add tests first, since the parser is fragile.":            "Add tests first, since the parser is fragile.",
	} {
		if got := Reason("Reject the wildcard\n\n" + body); got != want {
			t.Errorf("%q gives %q", body, got)
		}
	}
}

func TestTheRowsOfATableAreNotJoined(t *testing.T) {
	const table = "name    old    new\nLoad    4ms    3ms"
	if got := explanation("It is quicker.  Much.  So\nit says:\n\n" + table); got != "It is quicker.  Much.  So it says:\n\n"+table {
		t.Errorf("got %q", got)
	}
}
