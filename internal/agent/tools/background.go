package tools

import (
	"cmp"
	"path"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// claudeJob reads the result of TaskOutput, or of the older BashOutput, and reports whether it is one about a command.
func claudeJob(r *agent.Result, o loose.Object) bool {
	job := o
	if task := o.Object("task"); task != nil {
		job = task
	}
	id := job.Text("task_id", "shellId")
	if id == "" || !job.Has("status") || cmp.Or(job.Text("task_type"), "local_bash") != "local_bash" {
		return false
	}
	r.Job, r.Output = id, cmp.Or(job.Text("output"), joinLines(job.Text("stdout"), job.Text("stderr")))
	r.Unfinished = job.Text("status") != "completed" && job.Text("status") != "failed"
	if !r.Unfinished {
		r.Exit = exitCode(string(job.Get("exitCode")))
		r.Failed = job.Text("status") == "failed"
	}
	return true
}

// mayBeLog reports whether a file is named as one that a command's output is sent to.
func mayBeLog(name string) bool {
	switch path.Ext(name) {
	case ".output", ".log", ".out", ".txt":
		return true
	}
	return false
}

// copilotJob returns the id of the shell that a result's last line names, or "".
func copilotJob(last string) string {
	_, after, _ := strings.Cut(last, "shellId: ")
	id, _, _ := strings.Cut(after, " ")
	return id
}
