package hub

import (
	"annals/internal/knowledge/extract"
	"annals/internal/problem"
)

// JobsRoute takes a JobsRequest by POST, and answers with a JobsReport.
const JobsRoute = RoutePrefix + "jobs"

// The limits of one JobsRequest.
const (
	MaxJobs       = 256      // submitted and awaited together
	MaxChunkBytes = 32 << 10 // of one chunk's JSON
	MaxJobsBytes  = 1 << 20
)

// JobsRequest submits chunks, and asks after the jobs of earlier ones. Repeating it is safe.
type JobsRequest struct {
	// Prompt is the version of the built-in prompt. Only workers of that version take the chunks.
	Prompt string `json:"prompt"`
	// Submit starts a job for each chunk that has none, or whose job has failed.
	Submit []extract.Question `json:"submit,omitempty"`
	Await  []string           `json:"await,omitempty"`
}

// JobsReport says how things stand, without waiting.
type JobsReport struct {
	// Jobs has one for each of Submit, and then one for each of Await, in order.
	Jobs []Job `json:"jobs"`
	// Workers counts those that are alive and have the prompt.
	Workers int `json:"workers"`
}

// Job is the reading of one chunk for one project.
type Job struct {
	ID     string          `json:"id"`
	Status JobStatus       `json:"status"`
	Answer *extract.Cached `json:"answer,omitempty"`
	Error  *problem.Error  `json:"error,omitempty"`
}

// JobStatus is how far a job has come.
type JobStatus string

// The statuses.
const (
	JobQueued JobStatus = "queued" // waiting, running or to be tried again
	JobDone   JobStatus = "done"
	JobFailed JobStatus = "failed"
	// JobAbsent means that the queue was full, or that the job has expired or been purged. Submit the chunk again.
	JobAbsent JobStatus = "absent"
)
