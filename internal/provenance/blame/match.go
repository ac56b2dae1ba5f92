package blame

import (
	"cmp"
	"slices"

	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
)

// minEvidence is the evidence on which lines are taken for a hunk's: one long line that is unique in the file, or a few short ones.
const minEvidence = 28

// claim is a hunk's case for having written a line.
type claim struct {
	line int
	hunk *hunk
	at   int // in the hunk
	// near is the evidence of the lines right around it, and far that of its whole series.
	near, far int
	// whole says that all that the hunk wrote stands in the file.
	whole     bool
	anchoring anchoring
	// traced says that the chain of blobs leads to it too.
	traced bool
}

// match is the second tier: it finds hunks in the file by their lines and context,
// wherever they have moved to. The best claim wins, and equal ones by two sessions cancel out.
func (r *resolver) match(hunks []*hunk) {
	var claims []claim
	for _, h := range hunks {
		runs := r.align(h)
		if h.writer.IsAgent() {
			r.noteEarlier(h, runs)
		}
		claims = r.appendClaims(claims, h, runs)
	}
	for _, v := range r.verdicts {
		if v.traced != nil {
			claims = append(claims, *v.traced)
		}
	}
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(
			cmp.Compare(b.anchoring, a.anchoring),
			compareBool(b.traced, a.traced),
			b.near-a.near,
			compareBool(b.whole, a.whole),
			b.hunk.writer.Time.Compare(a.hunk.writer.Time),
			b.hunk.writer.Step-a.hunk.writer.Step,
			b.far-a.far,
			a.line-b.line,
			a.at-b.at,
		)
	})
	byLine := map[int][]claim{}
	for _, c := range claims {
		byLine[c.line] = append(byLine[c.line], c)
	}
	for _, c := range claims {
		switch v := &r.verdicts[c.line]; {
		case !v.open() || c.hunk.taken[c.at]:
		case !c.hunk.writer.IsAgent():
			v.fallback, v.fallbackBasis = session.ByAmbiguous, Matched
		case !c.traced && slices.ContainsFunc(byLine[c.line], c.tiedWith):
			v.disputed, v.fallbackBasis = true, Matched
		case c.traced:
			r.credit(c.line, c.hunk, c.at, Exact)
		default:
			r.credit(c.line, c.hunk, c.at, Matched)
		}
	}
}

// tiedWith reports whether another session has as good a claim. For a line that looks like others, any claim is.
func (c claim) tiedWith(by claim) bool {
	rival := by.hunk.writer.Session != c.hunk.writer.Session && by.hunk.writer.IsAgent() && !by.hunk.taken[by.at]
	asGood := by.near == c.near && by.whole == c.whole
	return rival && (c.anchoring != onLandmark || asGood)
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (r *resolver) appendClaims(claims []claim, h *hunk, runs []*run) []claim {
	if len(runs) == 0 {
		return claims
	}
	whole := !slices.ContainsFunc(h.Written(), func(m mark.Mark) bool { return r.at[m] == nil })
	for _, run := range runs {
		// Context and braces alone prove nothing, or a discarded function would claim the ends of the one that replaced it.
		intact := run.Len() == len(h.Lines) && run.Len() > 1 // with all its context, however short
		wellEvidenced := run.chain.all >= minEvidence && run.chain.own > 0
		if !intact && !wellEvidenced {
			continue
		}
		for line := run.Start; line < run.End; line++ {
			at := line + run.shift
			if !r.verdicts[line].open() || !h.Owns(at) || h.taken[at] || r.predates(line, h.writer) {
				continue
			}
			around := r.file.Marks.Around(mark.Span{Start: line, End: line + 1})
			near := mark.Span{Start: max(around.Start, run.Start), End: min(around.End, run.End)}
			c := claim{line: line, hunk: h, at: at, near: r.evidenceOf(h, near, run.shift).all + near.Len(), far: run.chain.all, whole: whole}
			c.anchoring = r.anchoringOf(c)
			if c.anchoring >= afterContext {
				claims = append(claims, c)
			}
		}
	}
	return claims
}
