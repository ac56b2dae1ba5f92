package shell

import (
	"strings"

	"annals/internal/agent"
)

// span is a run of lines, counted from 1. An end of 0 is the last line, and a start of 0 is not known.
type span struct{ start, end int }

func everything() []span { return []span{{start: 1}} }

func somewhere() []span { return []span{{}} }

// view is what a program shows of its files, or of its input if it is given none.
type view struct {
	files arguments
	spans []span
}

// reads returns the files whose lines reach the output of parts.
func reads(parts []part) []agent.Read {
	var all []agent.Read
	var v view
	piped, moved := false, false
	for _, p := range simpleParts(parts) {
		c := p.unwrap()
		moved = moved || movesDir(c.name)
		switch next := c.view(); {
		case p.writes:
			v = view{}
		case piped && len(next.files) == 0:
			v = v.through(next.spans)
		default:
			v = next
		}
		piped = p.then == "|"
		if !piped {
			all = append(all, v.reads(moved)...)
		}
	}
	return all
}

// reads lists what v shows. After a move to another folder, only absolute paths still mean something.
func (v view) reads(moved bool) []agent.Read {
	var all []agent.Read
	for _, file := range v.files {
		lost := moved && !isAbs(file.text)
		if file.kind != literal || file.text == "-" || file.text == "" || lost {
			continue
		}
		for _, s := range v.spans {
			all = append(all, agent.Read{Path: file.path(), Start: s.start, End: s.end})
		}
	}
	return all
}

// through returns what is left of v after a filter that keeps the given lines of its input.
func (v view) through(kept []span) view {
	switch {
	case len(kept) == 0 || len(v.spans) == 0:
		return view{}
	case len(kept) == 1 && kept[0] == span{start: 1}:
		return v
	case len(v.files) > 1 || len(v.spans) > 1 || v.spans[0].start == 0 || kept[0].start == 0:
		return view{v.files, somewhere()}
	}
	outer, left := v.spans[0], view{files: v.files}
	for _, k := range kept {
		s := span{outer.start + k.start - 1, outer.end}
		end := outer.start + k.end - 1
		endsSooner := s.end == 0 || end < s.end
		if k.end != 0 && endsSooner {
			s.end = end
		}
		if s.end == 0 || s.start <= s.end {
			left.spans = append(left.spans, s)
		}
	}
	return left
}

// view returns what c shows. It has no spans unless c is a program for showing text.
func (c command) view() view {
	switch a := c.args; c.name {
	case "cat":
		return view{a.operands(""), everything()}
	case "nl":
		return view{a.operands("-b -w -s -v -n -i"), everything()}
	case "head", "tail":
		return view{a.operands("-n -c --lines --bytes"), []span{endSpan(c.name, a)}}
	case "sed":
		if scripts, files := sedArguments(a); c.readOnly() && !a.lack("-n --quiet --silent") {
			return view{files, everything()}.through(sedSpans(scripts))
		}
	case "bat":
		v := view{a.operands("-r -l --line-range --language --style --paging --color"), everything()}
		if lines, ok := a.value("-r --line-range"); ok {
			v.spans = []span{parseSpan(lines, ":")}
		}
		return v
	case "get-content", "gc", "select-object":
		return cmdletView(c.name, a.folded())
	}
	return view{}
}

// endSpan returns the lines that head or tail shows.
func endSpan(program string, a arguments) span {
	count, given := a.value("-n --lines")
	switch {
	case !a.lack("-c --bytes"):
		return span{}
	case !given && len(a) > 0 && a[0].isFlag() && isDigit(rune(a[0].text[1])):
		count = a[0].text[1:]
	case !given:
		count = "10"
	}
	switch n := number(count); {
	case program == "head" && n > 0:
		return span{1, n}
	case program == "tail" && strings.HasPrefix(count, "+"):
		return span{start: n}
	}
	return span{}
}

// cmdletView returns what PowerShell's Get-Content or Select-Object shows.
func cmdletView(name string, a arguments) view {
	const head, tail = "-totalcount -head -first", "-tail -last -index"
	var v view
	if name != "select-object" {
		v.files = a.operands(head + " " + tail + " -encoding")
	}
	skip, _ := a.value("-skip")
	s := span{start: number(skip) + 1}
	if count, ok := a.value(head); ok {
		s.end = number(skip) + number(count)
	}
	if a.index(tail) >= 0 || !a.known() {
		s = span{}
	}
	v.spans = []span{s}
	return v
}
