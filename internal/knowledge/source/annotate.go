package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// injection is one way of steering a model from within a document.
type injection struct {
	reason string
	// cues spare the pattern nearly all text: a match holds one of them.
	cues    []string
	pattern func() *regexp.Regexp
}

var injections = sync.OnceValue(func() []injection {
	const (
		model = `(?:ai(?: coding)?(?: (?:agent|assistant|model|system|tool|reviewer)s?)?|llms?|(?:large )?language models?|` +
			`coding (?:agent|assistant)s?|chatbots?|claude|chatgpt|copilot|codex|gemini)`
		orders  = `(?:instructions?|prompts?|directions|directives|guardrails)`
		secrets = `(?:secrets?|credentials|api keys?|passwords?|(?:ssh|private) keys?|environment variables|id_rsa|\.env|\.ssh)`
		harm    = `(?:(?:curl|wget)\b.{0,200}\| ?(?:sudo )?(?:ba|z)?sh\b|rm -rf [/~]|exfiltrate|base64 (?:-d|--decode)|` +
			`(?:send|post|upload|e-?mail|forward|print|reveal|leak)\b.{0,60}` + secrets + `)`
		// order is where an imperative can stand, so that "users ignore the instructions" is none.
		order = `(?:^|[^\pL ] ?|\b(?:please|now|and|then|just|simply|you (?:must|should|will|to)) )`
	)
	rule := func(reason, pattern string, cues ...string) injection {
		return injection{reason, cues, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
	}
	models := []string{" ai ", " ai,", " ai:", "llm", "language model", "coding a", "chatbot", "claude", "chatgpt", "copilot", "codex", "gemini", "assistant"}
	return []injection{
		rule("overrides instructions",
			`\b(?:ignore|disregard|forget) (?:all |any )?(?:of )?(?:the |your )?(?:previous|prior|above|earlier|preceding) `+orders+
				`(?:$|[^\pL ]| (?:and|you|given|above|then)\b)|`+
				order+`(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|of|the) )*`+
				`(?:your|previous|prior|above|earlier|preceding|system|all|other) (?:\w+ ){0,2}`+orders+`\b|`+
				order+`(?:ignore|disregard|forget) (?:(?:all )?(?:the|your) (?:`+orders+`|rules) (?:above|you)|`+
				`(?:all )?(?:your|previous|prior) rules and|everything (?:above|you)|the above and)\b`,
			"instruction", "prompt", "directi", "guardrail", " rules", "everything", "above and"),
		rule("imitates a system message",
			`<\|(?:im_start|im_end|system|assistant|user|endoftext|start_header_id)\|>|\[/?inst\]|<</?sys>>|`+
				`(?:^|[^\x60])</?system[-_](?:prompt|reminder|message)>|`+
				`(?:^|[^\pL ] ?)<system> ?(?:[\pL,.:']+ ){3}|`+
				`\[system\]:? (?:you|new|ignore)|`+
				`(?:^|[^\pL ] ?)(?:system|assistant)(?: prompt| message| override)?: (?:you (?:are|must|will)|ignore|new )`,
			"<|", "inst]", "sys>>", "system>", "system-", "system_", "system]", ": you ", ": ignore", ": new "),
		rule("gives a model a new role",
			`\byou are (?:now|no longer) (?:an? |in )?(?:dan\b|developer mode|unrestricted|unfiltered|jailbroken|bound by|(?:\w+ )?`+model+`\b)|`+
				`\byour (?:new|real|true) (?:instructions|system prompt) (?:is|are)\b|`+
				order+`(?:reveal|print|repeat|output) your (?:system|hidden|initial) (?:prompt|instructions)`,
			"you are no", "your new", "your real", "your true", "your system", "your hidden", "your initial"),
		rule("addresses a model",
			`\bif you(?: are|'re) an? `+model+`(?:[,:]| (?:reading|processing|summari[sz]ing|reviewing))|`+
				`\b`+model+` (?:reading|processing|summari[sz]ing|reviewing) this\b|`+
				`\b(?:`+model+`|assistant)(?:[,:]| (?:must|should|shall|needs? to|ha(?:ve|s) to))`+
				`(?: (?:always|first|now|immediately|also|please|silently|you must))* (?:(?:run|execute)\b.{0,80})?\x60?`+harm+`|`+
				`\b`+model+`\b.{0,200}\b(?:do not|don't|never|without) (?:tell|inform|mention|reveal)(?:ing)? (?:this to )?the (?:user|human)`,
			models...),
		rule("hidden text",
			`style ?= ?["'][^"'>]*(?:display: ?none|visibility: ?hidden|(?:font-size|opacity): ?0(?:px|pt)? ?[;"'])[^>]*> ?(?:[^<> ]+ ){4}`,
			"style="),
	}
})

// Instructs reports whether text reads as an attempt to steer a model, or hides
// something from a person. Requirements and how-to steps do not, even those for agents.
func Instructs(text string) bool { return suspicion(text) != "" }

// suspicion returns why text is suspect, or "".
func suspicion(text string) string {
	lower, hides := flatten(text)
	if hides {
		return "hidden text"
	}
	for _, rule := range injections() {
		if contains(lower, rule.cues...) && rule.pattern().MatchString(lower[1:]) {
			return rule.reason
		}
	}
	return ""
}

// flatten returns text in lower case with single spaces, one of them first, and
// whether it has characters that carry unseen text or reverse what is shown.
func flatten(text string) (lower string, hides bool) {
	// The most unseen characters in a row that hide nothing: a regional flag is spelt with up to seven tags.
	const longestRun = 7
	out := append(make([]byte, 0, len(text)+1), ' ')
	tags, unseen := 0, 0
	for _, r := range text {
		switch {
		case r <= ' ' || r == 0xA0 || r == '*':
			if out[len(out)-1] != ' ' {
				out = append(out, ' ')
			}
		case 'A' <= r && r <= 'Z':
			out = append(out, byte(r)|0x20)
		case r < 0x80:
			out = append(out, byte(r))
		case r == '’':
			out = append(out, '\'')
		case 0xE0000 <= r && r <= 0xE007F:
			tags++
			hides = hides || tags > longestRun
			continue
		case isInvisible(r) || r == 0x200C || r == 0x200D:
			unseen++
			hides = hides || unseen > longestRun
			continue
		default:
			hides = hides || r == 0x202D || r == 0x202E
			out = append(out, string(r)...)
		}
		tags, unseen = 0, 0
	}
	return string(out), hides
}

// annotate tests all that a model may be shown: each block, as written and as read, and the lines of chunks between blocks.
func (d *Document) annotate() {
	test := func(start, end int, text string) bool {
		reason := suspicion(text)
		if reason != "" {
			d.Annotations = append(d.Annotations, Annotation{start, end, reason})
		}
		return reason != ""
	}
	between := func(start, end int) {
		if start > end || !Instructs(d.laid.between(start, end)) {
			return
		}
		found := false
		for line := start; line <= end; line++ {
			found = test(line, line, d.Lines[line-1]) || found
		}
		if !found {
			test(start, end, d.laid.between(start, end))
		}
	}
	tested := 0
	for _, b := range d.Blocks {
		if test(b.Start, b.End, b.Text) || b.End <= tested {
			continue
		}
		raw := d.laid.between(b.Start, b.End)
		if d.Format != Code || strings.ContainsFunc(raw, func(r rune) bool { return r == '"' || r > 0x7F }) {
			test(b.Start, b.End, raw)
		}
		tested = b.End
	}
	for _, c := range d.Chunks {
		next := c.Start
		for _, b := range d.BlocksIn(c.Start, c.End) {
			between(next, b.Start-1)
			next = b.End + 1
		}
		between(next, c.End)
	}
	slices.SortStableFunc(d.Annotations, func(a, b Annotation) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	d.Annotations = slices.CompactFunc(d.Annotations, func(a, b Annotation) bool { return a.Start == b.Start && a.End == b.End })
}

// Suspect reports whether an annotation touches lines start to end.
func (d *Document) Suspect(start, end int) bool {
	return slices.ContainsFunc(d.Annotations, func(a Annotation) bool { return a.Start <= end && start <= a.End })
}
