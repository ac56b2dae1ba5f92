package blame_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// statement is a line as its writer typed it. A formatter may make several of it.
type statement struct {
	text   string // with a tab for each level, and double quotes
	writer string
	// distinctive says that nobody types its like again.
	distinctive bool
}

// source is a file whose every line's writer is known. Its statements are never changed in place.
type source struct {
	path       string
	statements []*statement
	style      style
}

// style is what a formatter decides.
type style struct {
	indent, quote string
	width         int
}

func (s style) lines(st *statement) []string {
	bare := strings.TrimLeft(st.text, "\t")
	indent := strings.Repeat(s.indent, len(st.text)-len(bare))
	bare = strings.ReplaceAll(bare, `"`, s.quote)
	head, args, _ := strings.Cut(bare, "(")
	if len(bare) <= s.width || !strings.HasSuffix(args, ")") {
		return []string{indent + bare}
	}
	lines := []string{indent + head + "("}
	for arg := range strings.SplitSeq(strings.TrimSuffix(args, ")"), ", ") {
		lines = append(lines, indent+s.indent+arg+",")
	}
	return append(lines, indent+")")
}

func (s source) String() string {
	var b strings.Builder
	for _, st := range s.statements {
		b.WriteString(strings.Join(s.style.lines(st), "\n") + "\n")
	}
	return b.String()
}

// truth returns the statement that each line of the file belongs to.
func (s source) truth() (lines []*statement) {
	for _, st := range s.statements {
		lines = append(lines, slices.Repeat([]*statement{st}, len(s.style.lines(st)))...)
	}
	return lines
}

func (s source) splice(from, to int, with ...*statement) source {
	s.statements = slices.Concat(s.statements[:from], with, s.statements[to:])
	return s
}

// merge adds to s what another branch did to their common base, keeping both sides of a conflict.
func (s source) merge(base, other source) source {
	s.statements = slices.DeleteFunc(slices.Clone(s.statements), func(st *statement) bool {
		return slices.Contains(base.statements, st) && !slices.Contains(other.statements, st)
	})
	next := 0
	for _, st := range other.statements {
		if i := slices.Index(s.statements, st); i >= 0 {
			next = i + 1
		} else if !slices.Contains(base.statements, st) {
			s, next = s.splice(next, next, st), next+1
		}
	}
	return s
}

// typist makes up code.
type typist struct {
	*rand.Rand
	names int
}

func pick[T any](r *typist, from ...T) T { return from[r.IntN(len(from))] }

func (r *typist) name() string {
	r.names++
	return fmt.Sprint(pick(r, "sum", "load", "refund", "parse", "n", "customer"), pick(r, "", "Rate", "Items", "Total"), r.names)
}

func (r *typist) distinctive(writer string) *statement {
	text := pick(r,
		"\t%s := order.Total", "\t%s++", "\tlog.Printf(\"%s is %%d\", count)", "\t// %s is rounded down.",
		"\t%s, err := store.Fetch(ctx, order.ID, \"pending\")", "\tresult = combine(result, %s, options)")
	return &statement{fmt.Sprintf(text, r.name()), writer, true}
}

func common(writer string, texts ...string) (all []*statement) {
	for _, text := range texts {
		all = append(all, &statement{text: text, writer: writer})
	}
	return all
}

// block returns a few statements of a function's body.
func (r *typist) block(writer string) (block []*statement) {
	for range 1 + r.IntN(3) {
		switch r.IntN(8) {
		case 0, 1:
			block = append(append(block, r.distinctive(writer)), common(writer, "\tif err != nil {", "\t\treturn err", "\t}")...)
		case 2:
			block = append(block, common(writer, pick(r, "", "\tcount++", "\tdefer mu.Unlock()", "\tmetrics.Observe(time.Since(start))"))...)
		default:
			block = append(block, r.distinctive(writer))
		}
	}
	return block
}

func (r *typist) function(writer string) []*statement {
	head := &statement{fmt.Sprintf("func %s(ctx context.Context) error {", r.name()), writer, true}
	return slices.Concat([]*statement{head}, r.block(writer), r.block(writer), common(writer, "\treturn nil", "}", ""))
}

// change returns a file after one insertion, replacement, deletion or move.
func (r *typist) change(s source, writer string, mayMove bool) source {
	for {
		from := r.IntN(len(s.statements) + 1)
		to := min(from+1+r.IntN(4), len(s.statements))
		var with []*statement
		switch r.IntN(10) {
		case 0, 1:
			from = s.function(from)
			to, with = from, r.function(writer)
		case 2, 3, 4:
			to, with = from, r.block(writer)
		case 5, 6:
			with = r.block(writer)
		case 7:
		default:
			if r.IntN(2) == 0 {
				from = s.function(from)
				to = s.function(min(from+1, len(s.statements)))
			}
			moved, rest := s.statements[from:to], s.splice(from, to)
			at := r.IntN(len(rest.statements) + 1)
			if mayMove && s.plain(from, to, nil) && rest.plain(at, at, moved) && rest.splice(at, at, moved...).String() != s.String() {
				return rest.splice(at, at, moved...)
			}
			continue
		}
		if s.plain(from, to, with) {
			return s.splice(from, to, with...)
		}
	}
}

// function returns where the first function from a statement on begins.
func (s source) function(from int) int {
	for from < len(s.statements) && !strings.HasPrefix(s.statements[from].text, "func") {
		from++
	}
	return from
}

// plain reports whether a splice has one true account. It has two if it types a line again as it was,
// or adds or drops a line just before its twin: the bytes are the same whichever of the two is the new one.
func (s source) plain(from, to int, with []*statement) bool {
	old, following := s.statements[from:to], s.statements[to:min(to+1, len(s.statements))]
	twins := func(a, b []*statement) bool {
		return slices.ContainsFunc(a, func(x *statement) bool {
			return slices.ContainsFunc(b, func(y *statement) bool { return x.text == y.text })
		})
	}
	return len(old)+len(with) > 0 && !twins(old, with) && !twins(old[:min(1, len(old))], following) && !twins(with[:min(1, len(with))], following)
}
