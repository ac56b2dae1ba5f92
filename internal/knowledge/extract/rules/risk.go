package rules

import (
	"strings"

	"annals/internal/knowledge/atom"
)

var (
	harms = &lexicon{list: `risk, risks, risky, lose, loss, lost, outage, outages, downtime, fail, fails, failure, failures, break, breaks, vulnerable, vulnerability,
		attack, attacker, attackers, leak, leaks, corrupt, corruption, slower, slow, harder, difficult, more complex, complexity, overhead, expensive, costly, lock-in, downside, drawback,
		disadvantage, unsafe, insecure, not safe, not secure, crash, crashes, deadlock, race condition, inconsistent, incompatible, degrade, degradation, bottleneck, may impact, would impact,
		could impact, be impacted, no longer be able, not be able, unable, burden, error-prone, exhaust, exhaustion, denial of service, dangerous, injection, untrusted, compromised`}
	reliefs = &lexicon{list: `no risk, nothing is, reduces, reduce, reduced, reducing, less, avoids, avoid, prevents, prevent, eliminates, removes, mitigates, mitigate, mitigation, mitigations, easier, simpler, faster, without, no downtime,
		acceptable, improves, lower, fewer, minimal, good, neutral, protects, protected, resolve, will allow, will explain, no breaking`}
	shortfalls = &lexicon{list: `not, no, only, cannot, can't, doesn't, don't, won't, isn't, aren't, never, limited, unsupported, lacks, missing, may, might, could`}
	critical   = &lexicon{list: `remote code execution, arbitrary code, catastrophic, irrecoverable, unrecoverable, loss of funds`}
	grave      = &lexicon{list: `data loss, lose data, loss of data, outage, outages, downtime, vulnerable, vulnerability, attacker, attackers, attack, corruption, corrupt, breach,
		single point of failure, insecure, injection, denial of service, compromised, deadlock, security risk, security risks`}
	slight = &lexicon{list: `minor, slight, slightly, small, cosmetic, negligible, rare, unlikely, learning curve, a bit, a little`}

	severityColumns = &lexicon{list: `severity, level, rating, priority`}
	impactColumns   = &lexicon{list: `impact, consequence, consequences, effect`}
	remedies        = &lexicon{list: `mitigation, mitigations, workaround, solution, likelihood, probability, severity, impact, owner, good, neutral, positive, pro`}
)

// risk finds what could go wrong, in a section on risks or consequences.
func (r *reader) risk(u *unit) (atom.Draft, bool) {
	w := u.words
	if reason, ok := strings.CutPrefix(u.text, "Bad, because "); ok {
		draft := riskOf(u, 0.8)
		draft.Body = r.title + ": " + reason
		return draft, len(w) >= 5
	}
	listed := u.opensEntry()
	if !couldBeRisk(u) || !r.tellsOfRisk(u, listed) {
		return atom.Draft{}, false
	}
	draft := riskOf(u, 0.75)
	// "More to maintain" says little without the decision that it follows from.
	needsLeadIn := u.parent != nil && !isSentence(u)
	if r.isRecord && r.title != "" && listed && !u.leadsIn() && !pointsAway(w) && !needsLeadIn {
		draft.Body = r.title + titleJoint(r.title, u.text) + u.text
	}
	return draft, true
}

// couldBeRisk rules out questions, remedies, and the steps of remedies.
func couldBeRisk(u *unit) bool {
	w := u.words
	switch {
	case len(w) < 4, u.asks(), w[0] == "what", u.leadsIn() && u.tail == "":
		return false
	case w[0] == "to", w[0] == "using" && !auxiliary.in(w.head(8)), documentTalk.opens(w), remedies.opens(w), imperatives.opens(w) && u.cells == nil:
		return false
	}
	if u.parent == nil {
		return true
	}
	return !reliefs.in(u.parent.words) && u.parent.words.count("steps") == 0
}

// tellsOfRisk reports whether u names a harm or a shortfall. One that is listed needs less to show for it than one in prose.
func (r *reader) tellsOfRisk(u *unit, listed bool) bool {
	w := u.words
	harmful := harms.in(w) && !reliefs.in(w)
	wanting := harmful || shortfalls.in(w)
	switch {
	case !harmful && u.role == consequences, !harmful && theReader.in(w):
		return false
	case !listed:
		opensWithShortfall := u.first && shortfalls.in(w.head(9))
		namesTrouble := harmful || opensWithShortfall
		return namesTrouble && len(w) >= 7 && !theReader.in(w)
	case u.cells != nil:
		if namesRisks(u) || u.column(statementColumns) >= 0 || r.isRecord {
			return true
		}
		// A table under "Limitations" may as well list what works.
		return wanting && !strings.Contains(u.block.Text, "✅")
	case r.isRecord && u.role != risks:
		return true
	case namesRisks(u):
		isRemedy := reliefs.in(w) || futures.in(w)
		return harms.in(w) || shortfalls.in(w) || !isRemedy
	case obligations.in(w) && !harmful:
		return false // a rule
	}
	// Elsewhere no title says what a fragment such as "Needs root" is about.
	standsAlone := isSentence(u) || len(w) >= 8
	return wanting && standsAlone
}

// namesRisks reports whether u stands under a heading with the word itself, where even a few words name one.
func namesRisks(u *unit) bool {
	return strings.Contains(strings.ToLower(strings.Join(u.block.Under, " ")), "risk")
}

// warning finds a risk that a sentence names outright, in any section.
func (r *reader) warning(u *unit) (atom.Draft, bool) {
	w := u.words
	if !alarms.in(w) || obligations.in(w) || auxiliary.opens(w) || reliefs.in(w) || len(w) < 7 || dangles(w) || u.role == usage || u.cells != nil {
		return atom.Draft{}, false
	}
	return riskOf(u, 0.65), true
}

var alarms = &lexicon{list: `there is a risk, the risk is, main risk, biggest risk, is a single point of failure, is vulnerable to, are vulnerable to, we risk, poses a risk, a security risk,
	lead to data loss, cause data loss, result in data loss, are silently dropped, is silently dropped, runs the risk, run the risk`}

func riskOf(u *unit, confidence float64) atom.Draft {
	draft := draftOf(atom.Risk, confidence)
	draft.Polarity = negative
	draft.Severity, draft.Impact = severityOf(u), impactOf(u)
	return draft
}

// severityOf prefers the level that the document gives to the one that its words suggest.
func severityOf(u *unit) string {
	for _, names := range []*lexicon{severityColumns, impactColumns} {
		if i := u.column(names); i >= 0 {
			if level := levelOf(wordsOf(u.cells[i]).at(0)); level != "" {
				return level
			}
		}
	}
	w := u.context()
	for i, word := range w {
		rates := w.at(i-1) == "severity" || w.at(i-1) == "impact" || w.at(i+1) == "severity" || w.at(i+1) == "risk"
		if level := levelOf(word); level != "" && rates {
			return level
		}
	}
	switch {
	case critical.in(u.words):
		return "critical"
	case grave.in(u.words):
		return "high"
	case slight.in(u.words):
		return "low"
	}
	return "medium"
}

func levelOf(word string) string {
	switch word {
	case "critical", "high", "medium", "low":
		return word
	case "severe", "major":
		return "high"
	case "moderate", "med":
		return "medium"
	case "minor":
		return "low"
	}
	return ""
}

// impactOf returns the words that say what would follow, or "".
func impactOf(u *unit) string {
	if i := u.column(impactColumns); i >= 0 && strings.Contains(u.cells[i], " ") {
		return u.cells[i]
	}
	cues := []string{
		"Impact: ", " leading to ", " lead to ", " leads to ", " resulting in ", " result in ", " results in ",
		" cause ", " causes ", " causing ", ", so ", " which means ",
	}
	for _, cue := range cues {
		if _, after, ok := strings.Cut(u.text, cue); ok {
			return strings.TrimRight(after, ".")
		}
	}
	if _, after, ok := strings.Cut(u.text, ", "); ok && u.words.at(0) == "if" && !strings.HasPrefix(after, "and ") {
		return strings.TrimRight(after, ".")
	}
	return ""
}
