package mark

import (
	"iter"
	"slices"
	"sort"
)

// Span is lines in a row, from Start up to but not including End. They count from 0.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Len returns how many lines it has.
func (s Span) Len() int { return s.End - s.Start }

// Has reports whether it holds a line.
func (s Span) Has(line int) bool { return s.Start <= line && line < s.End }

// In returns the marks that a span covers, which may reach past either end.
func (ms Marks) In(s Span) Marks {
	end := min(max(s.End, 0), len(ms))
	return ms[min(max(s.Start, 0), end):end]
}

// Change says that the lines Old of one version became the lines New of the next.
type Change struct{ Old, New Span }

// Diff returns the changes that make b of a, in order. Lines that occur once on
// each side are paired first, so that braces and blank lines do not lead it astray.
func Diff(a, b Marks) []Change {
	d := differ{a: a, b: b}
	d.compare(Span{0, len(a)}, Span{0, len(b)})
	return d.changes
}

// Back returns where a line of the later version was in the earlier. If a change
// added it, it returns that change's index and false.
func Back(changes []Change, line int) (int, bool) {
	i := sort.Search(len(changes), func(i int) bool { return changes[i].New.End > line })
	switch {
	case i < len(changes) && changes[i].New.Has(line):
		return i, false
	case i == 0:
		return line, true
	}
	return line - changes[i-1].New.End + changes[i-1].Old.End, true
}

type differ struct {
	a, b    Marks
	changes []Change
}

type pair struct{ a, b int }

func (d *differ) compare(old, now Span) {
	for old.Len() > 0 && now.Len() > 0 && d.a[old.Start] == d.b[now.Start] {
		old.Start, now.Start = old.Start+1, now.Start+1
	}
	// The end is trimmed only now, or the last lines of one function would be paired with those of another that has moved.
	anchors := d.uniquePairs(old, now)
	if len(anchors) == 0 {
		for old.Len() > 0 && now.Len() > 0 && d.a[old.End-1] == d.b[now.End-1] {
			old.End, now.End = old.End-1, now.End-1
		}
		anchors = d.commonPairs(old, now)
	}
	if old.Len()+now.Len() == 0 {
		return
	}
	if len(anchors) == 0 {
		d.changes = append(d.changes, Change{old, now})
		return
	}
	for _, p := range anchors {
		d.compare(Span{old.Start, p.a}, Span{now.Start, p.b})
		old.Start, now.Start = p.a+1, p.b+1
	}
	d.compare(old, now)
}

// uniquePairs returns the longest rising run of significant lines that occur once on each side.
func (d *differ) uniquePairs(old, now Span) []pair {
	if old.Len() == 0 || now.Len() == 0 {
		return nil
	}
	const repeated = -1
	at := make(map[Mark]int, old.Len())
	for i := old.Start; i < old.End; i++ {
		if _, seen := at[d.a[i]]; seen {
			at[d.a[i]] = repeated
		} else {
			at[d.a[i]] = i
		}
	}
	counts := d.b.In(now).Counts()
	var pairs []pair
	var previous, tails []int // tails[n] is the pair that ends the best run of n+1
	for j := now.Start; j < now.End; j++ {
		i, shared := at[d.b[j]]
		if !shared || i == repeated || counts[d.b[j]] > 1 || d.b[j].Trivial() {
			continue
		}
		n := sort.Search(len(tails), func(n int) bool { return pairs[tails[n]].a > i })
		previous = append(previous, -1)
		if n > 0 {
			previous[len(pairs)] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, 0)
		}
		tails[n], pairs = len(pairs), append(pairs, pair{i, j})
	}
	if len(tails) == 0 {
		return nil
	}
	var run []pair
	for p := tails[len(tails)-1]; p >= 0; p = previous[p] {
		run = append(run, pairs[p])
	}
	slices.Reverse(run)
	return run
}

// commonPairs returns a longest common subsequence, or none if that would cost too much.
func (d *differ) commonPairs(old, now Span) (pairs []pair) {
	const maxCells = 1 << 22
	if old.Len() == 0 || now.Len() == 0 {
		return nil
	}
	a, b := d.a.among(old, d.b.In(now)), d.b.among(now, d.a.In(old))
	width := len(b) + 1
	if cells := len(a) * len(b); cells == 0 || cells > maxCells {
		return nil
	}
	longest := make([]uint16, (len(a)+1)*width)
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			if cell := i*width + j; d.a[a[i]] == d.b[b[j]] {
				longest[cell] = longest[cell+width+1] + 1
			} else {
				longest[cell] = max(longest[cell+width], longest[cell+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch cell := i*width + j; {
		case d.a[a[i]] == d.b[b[j]]:
			pairs, i, j = append(pairs, pair{a[i], b[j]}), i+1, j+1
		case longest[cell+width] >= longest[cell+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}

// among returns the lines of a span that are like any of others.
func (ms Marks) among(s Span, others Marks) (lines []int) {
	counts := others.Counts()
	for line := s.Start; line < s.End; line++ {
		if counts[ms[line]] > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// Wraps yields each way that a formatter could have made one line of several
// here, or left one alone: a span, and the mark that it would have as one line.
func (ms Marks) Wraps() iter.Seq2[Span, Mark] {
	const minLen, maxLen, maxLines = 12, 400, 24
	return func(yield func(Span, Mark) bool) {
		for start := range ms {
			joined := Blank
			for end := start; end < min(len(ms), start+maxLines) && ms[end] != Blank && joined.Len() < maxLen; end++ {
				joined = joined.Join(ms[end])
				if joined.Len() >= minLen && !yield(Span{start, end + 1}, joined) {
					return
				}
			}
		}
	}
}

// Agreement returns the lines around ms[i] that equal those around other[j], which is the same line.
func (ms Marks) Agreement(i int, other Marks, j int) Span {
	s, shift := Span{i, i + 1}, j-i
	for s.Start > 0 && s.Start+shift > 0 && ms[s.Start-1] == other[s.Start+shift-1] {
		s.Start--
	}
	for s.End < len(ms) && s.End+shift < len(other) && ms[s.End] == other[s.End+shift] {
		s.End++
	}
	return s
}
