package trail

import "annals/internal/provenance/mark"

// taken is every run of lines that a session has taken out of any file. A run
// that it puts in again, there or elsewhere, is still its first writer's.
type taken struct {
	runs []mark.Marks
	at   map[mark.Mark][]spot
}

type spot struct{ run, line int }

func newTaken() taken { return taken{at: map[mark.Mark][]spot{}} }

func (t *taken) add(run mark.Marks) {
	const remembered = 8 // places of one line
	for i, m := range run {
		if spots := t.at[m]; !m.Slight() {
			t.at[m] = append(spots[max(len(spots)-remembered+1, 0):], spot{len(t.runs), i})
		}
	}
	t.runs = append(t.runs, run)
}

// carried says which of the lines that a change added, in place of removed, it did not write.
func (t *taken) carried(added, removed mark.Marks) []bool {
	// Less than this is as likely to have been typed again, like a return statement.
	const minLen = 12
	carried := make([]bool, len(added))
	carry := func(s mark.Span) {
		for i := s.Start; i < s.End; i++ {
			carried[i] = true
		}
	}
	for i, m := range added {
		for _, s := range t.at[m] {
			if carried[i] {
				break
			}
			if run := added.Agreement(i, t.runs[s.run], s.line); added.In(run).Len() >= minLen {
				carry(run)
			}
		}
	}
	const maxWrapped = 5000 // lines; a larger change is a new file
	if len(removed) == 0 || len(added)+len(removed) > maxWrapped {
		return carried
	}
	wraps := map[mark.Mark]bool{}
	for _, joined := range removed.Wraps() {
		wraps[joined] = true
	}
	for span, joined := range added.Wraps() {
		if wraps[joined] {
			carry(span)
		}
	}
	return carried
}
