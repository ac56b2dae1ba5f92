package session

import (
	"path"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/shell"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
)

// maxJobs is how many commands' output a session waits for.
const maxJobs = 20

// A job is a command whose output the agent has not seen yet: it runs in the
// background, or wrote to a file. The output counts when the agent looks at it.
type job struct {
	ID   string `json:"id,omitempty"` // the agent's own, for one in the background
	File string `json:"file"`         // the base name of the file that its output goes to
	Line string `json:"line"`         // the command, redacted
	Dir  string `json:"dir,omitempty"`
	Exit *int   `json:"exit,omitempty"`

	// Where and on what it ran:
	Root    string           `json:"root"`
	Content worktree.Content `json:"content"`
	Moment  int64            `json:"moment"`

	Seen int `json:"seen,omitempty"` // failures that an earlier look showed
}

// jobOf returns the job that a command has left behind, if any.
func (r *Recorder) jobOf(in invocation, run *Run) (job, bool) {
	if in.Kind != agent.CallCommand || in.Result == nil {
		return job{}, false
	}
	j := job{ID: in.Result.Job, File: in.Result.Job + ".output", Line: r.redactor().Text(in.Command), Dir: in.folder}
	if in.Result.Unfinished {
		return j, j.ID != ""
	}
	mayHaveFailed := run != nil && (run.Failed || run.Unproven)
	if !mayHaveFailed || !strings.Contains(in.Command, ">") || slices.ContainsFunc(run.Report.Failures, func(f testrun.Failure) bool { return !f.Vague }) {
		return job{}, false
	}
	commands, _ := shell.Commands(in.Command)
	for _, c := range commands {
		for _, file := range c.Outputs {
			if !strings.HasPrefix(file, "/dev/") && !printsLogs(c) {
				j.ID, j.File = "", path.Base(file)
				if run.Failed {
					j.Exit = in.Result.Exit
				}
				return j, true
			}
		}
	}
	return job{}, false
}

// noteJob starts to wait for a job's output.
func (r *Recorder) noteJob(j job) {
	r.state.Jobs = slices.DeleteFunc(r.state.Jobs, func(old job) bool { return old.File == j.File })
	r.state.Jobs = append(r.state.Jobs, j)
	r.state.Jobs = r.state.Jobs[max(0, len(r.state.Jobs)-maxJobs):]
}

// outdateJobs stops waiting for a command that has now been run again: its earlier output is an old log.
func (r *Recorder) outdateJobs(run *Run) {
	r.state.Jobs = slices.DeleteFunc(r.state.Jobs, func(j job) bool { return shell.Analyze(j.Line).Core == run.Command })
}

// shows reports whether a call has shown the agent a job's output.
func (in invocation) shows(j job) bool {
	switch {
	case in.Result == nil:
		return false
	case in.Kind == agent.CallCommand:
		return !in.mayWrite() && strings.Contains(in.Command, j.File)
	case in.Kind == agent.CallRead:
		return slices.ContainsFunc(in.Reads, func(read agent.Read) bool { return path.Base(read.Path) == j.File })
	}
	return j.ID != "" && in.Result.Job == j.ID
}

// arrival returns the step and the run of the job whose output a call shows, if that tells anything new.
// Until the job is known to have ended, only its failures do.
func (r *Recorder) arrival(in invocation) ([]Step, *Run) {
	i := slices.IndexFunc(r.state.Jobs, in.shows)
	if i < 0 {
		return nil, nil
	}
	j := r.state.Jobs[i]
	result := agent.Result{Output: in.Result.Output, Exit: j.Exit}
	ended := in.Result.Job != "" && !in.Result.Unfinished
	if ended {
		result.Exit, result.Failed = in.Result.Exit, in.Result.Failed
	}
	if result.Exit != nil && *result.Exit != 0 {
		result.Failed = true
	}

	command := newInvocation(agent.Call{Kind: agent.CallCommand, Command: j.Line, Result: &result}, j.Root, in.subagent)
	command.folder, command.effect.Masked = j.Dir, command.effect.Masked || !ended
	step, run := r.commandStep(command, j.Root)
	failures := len(slices.DeleteFunc(slices.Clone(run.Report.Failures), func(f testrun.Failure) bool { return f.Vague }))
	r.state.Jobs[i].Seen = max(j.Seen, failures)
	if ended {
		r.state.Jobs = slices.Delete(r.state.Jobs, i, i+1)
	}
	endedUnseen := ended && j.Seen == 0
	if failures <= j.Seen && !endedUnseen {
		return nil, nil
	}
	run.Content, run.Moment = j.Content, j.Moment
	if step.Kind == Test {
		step.Content = j.Content.All
	}
	return []Step{step}, run
}
