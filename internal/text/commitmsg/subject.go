package commitmsg

import "strings"

// A heading is a subject with its labels read.
type heading struct {
	text       string // what follows the labels
	ticket     bool   // one names a ticket
	declared   bool   // one says that this is a fix
	disclaimed bool   // one says that it is something else
}

// readHeading reads the labels that open a subject: "fix(ui):", "net/http:", "[docs]", "HADOOP-123.".
func readHeading(subject string) heading {
	h := heading{text: subject}
	for {
		label, rest, _ := strings.Cut(h.text, " ")
		key := keyLength(h.text)
		switch {
		case key > 0:
			label, rest = h.text[:key], h.text[key:]
		case isAny(label, "issue", "ticket", "bz") && opensNumber(rest), strings.HasPrefix(label, "#") && opensNumber(label):
			h.text = strings.TrimLeft(h.text[span(h.text, isLetter):], " #0123456789.:-")
			h.ticket = true
			continue
		case strings.HasPrefix(label, "[") && strings.Contains(h.text, "]"):
			label, rest, _ = strings.Cut(h.text[1:], "]")
		case label == "🐛" || label == "🚑" || label == "🚑️":
			label = "bug"
		case strings.Contains(label, "(") && !strings.Contains(label, ")") && strings.Contains(rest, "): "):
			label, rest, _ = strings.Cut(h.text, ": ")
		case !strings.HasSuffix(label, ":") || rest == "":
			return h
		}
		kind, scope, _ := strings.Cut(strings.Trim(label, ":!)"), "(")
		switch {
		case keyLength(label) > 0:
			h.ticket = true
		case isAny(kind, "revert") || isAside(kind) || isAside(scope):
			h.disclaimed = true
		case isAny(kind, "fix", "fixed", "fixes", "bug", "bugfix", "hotfix"):
			h.declared = true
		case isAny(kind, "feat", "feature", "enh", "refactor", "perf", "style", "chore"):
			h.disclaimed = h.disclaimed || !h.declared
		default:
			if c := lexicon()[strings.ToLower(kind)]; c&harm != 0 || isThrowable(kind) {
				return h // "Crash: …" is the start of the sentence.
			}
		}
		h.text = strings.TrimLeft(rest, " .:-")
	}
}

// isAside reports whether a label names something beside the product.
func isAside(label string) bool {
	return isAny(label, "doc", "docs", "documentation", "readme", "test", "tests", "tst", "testing", "e2e", "ci", "travis", "lint", "typo")
}

// A reading is the cues of a subject, by where they stand.
type reading struct {
	lead  cue // of its first word, which is mostly its verb
	later cue // of the first words of its other clauses
	all   cue // of every word
	// beside says that every clause that could tell of a fix is about something beside the product.
	beside bool
}

func readSubject(text string) reading {
	var (
		r               reading
		s               = scanner{lexicon: lexicon(), rest: text}
		opened          bool
		product, nearby bool
	)
	for s.rest != "" {
		c := readClause(&s)
		if c.words == 1 && c.lead&mend != 0 && c.all&citation != 0 && r.lead&feature != 0 {
			continue // "Fixes #12" closes requests for features too.
		}
		if opened {
			r.later |= c.lead
		} else {
			r.lead = c.lead
			opened = c.words > 0
		}
		r.all |= c.all
		// A bare "fixed" leaves it to another clause to say what was.
		tellsOfFix := c.words > 1 && c.all&(mend|remedy|harm|wrong) != 0
		switch {
		case c.beside:
			nearby = true
		case tellsOfFix, c.lead&guard != 0:
			product = true
		}
	}
	r.beside = nearby && !product
	return r
}

// A clause is a run of words up to a stop, a comma or an "and".
type clause struct {
	lead, all cue
	words     int  // without fillers and citations
	beside    bool // it is about something beside the product
}

func readClause(s *scanner) clause {
	var (
		cl    clause
		named bool // the matter has been named, and the rest is circumstance
		// chore says that the phrase is beside the product if it ends here. A phrase
		// is about its last noun, so "test runner" is not, though "test failure" is.
		chore bool
		grave bool   // it names a defect that prose cannot have
		bare  = true // nothing qualifies the next word
	)
	for {
		c, more := s.next()
		if !named {
			isMereTrouble := c&trouble != 0 && c&harm == 0
			endsPhrase := !more || c&(link|joint|citation|wrong|mend) != 0 || isMereTrouble
			endsChore := chore && endsPhrase
			cl.beside = cl.beside || c&cosmetic != 0 || endsChore
			named = c&occasion != 0 || s.said("with")
		}
		if !more || c&joint != 0 {
			// A typo may be what crashed the product, and a test that had to be mended had broken.
			mendsTest := cl.all&mend != 0 && cl.all&(cosmetic|aside|form) == 0
			cl.beside = cl.beside && !grave && !mendsTest
			return cl
		}
		if c&(filler|citation) == 0 {
			cl.words++
			worksAround := cl.words == 2 && c&remedy != 0 && s.said("around")
			if cl.words == 1 || worksAround {
				cl.lead = c
			}
		}
		cl.all |= c
		harmsProduct := c&harm != 0 && cl.all&trial == 0 && !s.said("broken") && !s.said("oops")
		typoHasEffect := cl.all&cosmetic != 0 && c&effect != 0
		grave = grave || harmsProduct || typoHasEffect
		bareForm := bare && c&form != 0
		chore = bareForm || c&(aside|trial) != 0
		if c&link == 0 {
			bare = c != 0
		} else {
			bare = s.said("in") && cl.all&harm == 0
		}
	}
}
