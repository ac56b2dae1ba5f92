package learn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/workflow/learn/detect"
)

// pattern is the sightings in this clone that are one mistake, and the failure record that they would make.
type pattern struct {
	signature   failure.Signature
	content     item.Content
	occurrences []failure.Occurrence // one for each session
	// oneMachine says that it is no fact about the project, and is never shared.
	oneMachine bool
}

func (p pattern) id() event.ItemID { return event.ItemID(p.signature.Fingerprint()) }

func (p *pattern) count(s sighting, excerpt string) {
	o := failure.Occurrence{
		Date: s.Time.Format(time.DateOnly), At: s.Time, Source: failure.SourceSession,
		Note: citation(s.Session, s.Step), Key: event.Digest("session", string(s.Session)), Excerpt: excerpt,
	}
	if !slices.ContainsFunc(p.occurrences, func(other failure.Occurrence) bool { return other.Key == o.Key }) {
		p.occurrences = append(p.occurrences, o)
	}
}

func newContent(kind, title, symptom, trigger, fix string) item.Content {
	return item.Content{Type: record.Failure, Title: title, Fields: map[string]string{
		"symptom": symptom, "trigger": trigger, "root_cause": item.Unknown, "fix": fix,
		failure.FieldLearnt: kind, fieldEvidence: "Observed in agents' sessions. Nobody has confirmed it.",
	}}
}

// patternsIn adds up the sightings of one subject, which are in order of time.
func patternsIn(sightings []sighting) []pattern {
	if sightings[0].Finding != nil {
		return []pattern{rulePattern(sightings)}
	}
	var patterns []pattern
	for {
		best, found := bestFix(sightings)
		if !found {
			return patterns
		}
		p := fixPattern(best)
		sightings = slices.DeleteFunc(slices.Clone(sightings), func(s sighting) bool {
			excerpt, covered := covers(best.Fix.Trigger, s)
			if covered {
				p.count(s, excerpt)
			}
			return covered || s.key() == best.key()
		})
		patterns = append(patterns, p)
	}
}

// covers returns the command of a sighting that a trigger is about. A cure's is about any.
func covers(t detect.Trigger, s sighting) (command string, covered bool) {
	if len(t.Head) == 0 {
		return "", true
	}
	i := slices.IndexFunc(s.Commands, t.Matches)
	if i < 0 {
		return "", false
	}
	return s.Commands[i].Portable().String(), true
}

// bestFix returns the sighting whose fix is the one to teach. Another form of the command comes before a
// cure, and a fact about the project before one about the machine; then the commonest, the smallest and the latest.
func bestFix(sightings []sighting) (sighting, bool) {
	fixed := slices.DeleteFunc(slices.Clone(sightings), func(s sighting) bool { return s.Fix == nil })
	if len(fixed) == 0 {
		return sighting{}, false
	}
	way := func(f *detect.Fix) string { return fmt.Sprint(f.Trigger, f.Worked.Head()) }
	times := map[string]int{}
	for _, s := range fixed {
		times[way(s.Fix)]++
	}
	return slices.MinFunc(fixed, func(a, b sighting) int {
		return cmp.Or(
			falseFirst(a.Fix.IsCure(), b.Fix.IsCure()),
			falseFirst(a.Fix.OneMachine, b.Fix.OneMachine),
			cmp.Compare(times[way(b.Fix)], times[way(a.Fix)]),
			cmp.Compare(a.Fix.Distance(), b.Fix.Distance()),
			cmp.Compare(len(a.Fix.Worked.Words), len(b.Fix.Worked.Words)),
			b.Time.Compare(a.Time),
		)
	}), true
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func fixPattern(s sighting) pattern {
	fix, trigger := s.Fix, s.Fix.Trigger
	failed, worked := fix.Failed, fix.Worked
	p := pattern{signature: signatureOf(s.Complaint, trigger), oneMachine: fix.OneMachine}
	if fix.OneMachine {
		p.signature.Module = "this machine"
		failed, worked = failed.WithoutSecrets(), worked.WithoutSecrets()
	} else {
		failed, worked = failed.Portable(), worked.Portable()
	}
	switch {
	case fix.Quoted:
		title := "An argument with [, ? or * fails unless it is quoted"
		p.content = newContent(failure.LearntSetup, title, s.Complaint, "A pattern that the shell cannot match", code(worked.String())+" worked.")
	case fix.IsCure():
		title := code(strings.Join(failed.Head(), " ")) + " can fail for lack of set-up"
		p.content = newContent(failure.LearntSetup, title, s.Complaint, code(failed.String()), "It worked after "+code(worked.String())+".")
	default:
		p.content = newContent(failure.LearntCommand, titleOf(trigger, fix.OneMachine), s.Complaint, code(failed.String()), code(worked.String())+" worked.")
		writeTrigger(p.content.Fields, trigger)
	}
	p.content.Fields[fieldFixedAt] = citation(s.Session, fix.Step)
	return p
}

func signatureOf(complaint string, t detect.Trigger) failure.Signature {
	return failure.Signature{Version: failure.SignatureVersion, Class: complaint, Operation: strings.TrimSpace("learnt " + t.Key())}
}

func titleOf(t detect.Trigger, oneMachine bool) string {
	title := code(t.Key()) + " fails"
	switch {
	case t.Without != "":
		return title + " without " + strings.TrimSuffix(t.Without, "=")
	case t.AtRoot:
		return title + " at the repository's root"
	case !t.Always:
		return code(t.Key()) + " can fail"
	case oneMachine:
		return title + " on this machine"
	}
	return title
}

// code quotes a command, which never holds a backtick.
func code(command string) string { return "`" + command + "`" }

func rulePattern(sightings []sighting) pattern {
	times := map[string]int{}
	for _, s := range sightings {
		times[s.Finding.Message]++
	}
	// The commonest message says most about the rule, and a short one costs least to tell.
	example := slices.MinFunc(sightings, func(a, b sighting) int {
		x, y := a.Finding.Message, b.Finding.Message
		return cmp.Or(cmp.Compare(times[y], times[x]), cmp.Compare(len(x), len(y)))
	}).Finding
	language := detect.Language(example.File)
	title := fmt.Sprintf("The rule %s is tripped in %s files", example.Rule, language)
	if example.Rule == detect.Formatting {
		title = language + " files are left unformatted"
	}
	p := pattern{
		signature: ruleSignature(*example),
		content:   newContent(failure.LearntRule, title, cmp.Or(example.Message, example.Rule), "An edit to a "+language+" file", item.Unknown),
	}
	p.content.Fields[fieldRule], p.content.Fields[failure.FieldFiles] = example.Rule, language
	seenIn := map[string]bool{}
	for _, s := range sightings {
		wasThereBefore := s.Finding.Unedited && seenIn[s.Finding.File]
		if !wasThereBefore {
			p.count(s, s.Finding.File)
		}
		seenIn[s.Finding.File] = true
	}
	return p
}

func ruleSignature(f detect.Finding) failure.Signature {
	return failure.Signature{Version: failure.SignatureVersion, Class: f.Rule, Module: "*" + detect.Language(f.File), Operation: "learnt"}
}

// RuleID returns the id that the mistake of tripping a finding's rule has, if it has been learnt.
func RuleID(f detect.Finding) event.ItemID { return event.ItemID(ruleSignature(f).Fingerprint()) }
