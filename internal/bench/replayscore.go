//go:build unix

package main

import (
	"fmt"
	"log"
	"maps"
	"path"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
	"annals/internal/provenance/session"
	"annals/internal/text"
	"annals/internal/workflow/learn/detect"
)

// replayScore counts, from the transcripts and the hooks' answers alone, how often an agent was warned in time.
//
// A mistake is any rule that a linter reports, and any error about how a command was run that the same session
// then got past with that program. It need not be one that Annals is able or willing to learn.
type replayScore struct {
	sessions map[string]int // how many made each mistake, before the present one
	made     map[string]bool
	errors   map[string]openError // of the present session
	told     string               // in the present session

	repeats, named        int
	missed                map[string]int
	tokens                int
	sound, noted, refused int
	prompts, answered     int
}

// openError is an error that counts as a mistake if the session gets past it.
type openError struct {
	program         string
	replayed, named bool
	age             int
}

func newReplayScore() *replayScore {
	return &replayScore{sessions: map[string]int{}, missed: map[string]int{}}
}

func (s *replayScore) begin() {
	for mistake := range s.made {
		s.sessions[mistake]++
	}
	s.made, s.errors, s.told = map[string]bool{}, map[string]openError{}, ""
}

func (s *replayScore) tell(words string) {
	s.told += words + "\n"
	s.tokens += text.Tokens(words)
}

func (s *replayScore) prompt(answered bool) {
	s.prompts++
	if answered {
		s.answered++
	}
}

func (s *replayScore) soundCommand(noted, refused bool) {
	s.sound++
	if noted {
		s.noted++
	}
	if refused {
		s.refused++
	}
}

// see takes in an entry, once the hook before it has answered. It reports whether that is a command that ran and showed nothing wrong.
func (s *replayScore) see(e transcript.Entry, replayed bool) (sound bool) {
	if e.Call == nil || e.Call.Kind != agent.CallCommand || e.Call.Result == nil {
		return false
	}
	result := e.Call.Result
	step := session.Step{Command: e.Call.Command, Output: result.Output, Exit: result.Exit, Failed: result.Failed, Unfinished: result.Unfinished}
	run, ran := detect.RunOf(step, nil)
	if !ran {
		return !result.Failed && !result.Unfinished
	}
	if !slices.ContainsFunc(run.Commands, func(c detect.Command) bool { return !c.ReadOnly }) && !run.Failed {
		run = detect.Run{Commands: run.Commands} // it shows files, whatever they say
	}
	for _, f := range run.Findings() {
		s.count("rule "+f.Rule, replayed, slices.Contains(text.Words(s.told, "-_:/@"), f.Rule))
	}
	sound = !run.Failed && len(run.Complaints)+len(run.Report.Failures)+run.Report.Failed == 0
	s.followErrors(run, sound)
	if len(run.Complaints) > 0 && !s.made["error "+run.Complaints[0].Text] {
		message := run.Complaints[0].Text
		s.errors["error "+message] = openError{program: programOf(run), replayed: replayed, named: strings.Contains(s.told, message)}
	}
	return sound
}

// programOf returns what a line runs first, whichever way it is reached.
func programOf(run detect.Run) string {
	head := run.Commands[0].Head()
	return strings.TrimRight(path.Base(head[len(head)-1]), "3")
}

func (s *replayScore) followErrors(run detect.Run, sound bool) {
	const window = 3 // commands
	for mistake, e := range s.errors {
		e.age++
		s.errors[mistake] = e
		gotPast := sound && programOf(run) == e.program
		if gotPast {
			s.count(mistake, e.replayed, e.named)
		}
		if gotPast || e.age >= window {
			delete(s.errors, mistake)
		}
	}
}

// count notes a mistake, once in each session.
func (s *replayScore) count(mistake string, replayed, named bool) {
	const often = 3
	isRepeat := replayed && !s.made[mistake] && s.sessions[mistake] >= often
	s.made[mistake] = true
	if !isRepeat {
		return
	}
	s.repeats++
	if named {
		s.named++
	} else {
		s.missed[mistake]++
	}
}

func (s *replayScore) print(b *bench, sessions int) {
	share := func(name string, part, whole int, atLeast bool, target float64) {
		if whole == 0 {
			fmt.Fprintf(b.out, "replay, %s\t\t%g%%\tnone to count\t\n", name, target)
			return
		}
		percent := 100 * float64(part) / float64(whole)
		met := percent <= target
		if atLeast {
			met = percent >= target
		}
		fmt.Fprintf(b.out, "replay, %s\t%.1f%%\t%g%%\t%s\t%d / %d\n", name, percent, target, verdict(met), part, whole)
	}
	const mostTokens = 1000
	share("mistakes of three sessions, named before they recur", s.named, s.repeats, true, 70)
	fmt.Fprintf(b.out, "replay, tokens told in a mean session\t%d\t%d\t%s\t%d sessions\n", s.tokens/sessions, mostTokens, verdict(s.tokens/sessions < mostTokens), sessions)
	share("sound commands that draw a note", s.noted, s.sound, false, 2)
	share("sound commands that are refused", s.refused, s.sound, false, 0.2)
	share("prompts that draw nothing", s.prompts-s.answered, s.prompts, true, 85)
	for _, mistake := range slices.Sorted(maps.Keys(s.missed)) {
		log.Printf("not named in %s: %s", text.Plural(s.missed[mistake], "session"), mistake)
	}
}
