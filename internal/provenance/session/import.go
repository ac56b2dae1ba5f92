package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"annals/internal/agent/transcript"
	"annals/internal/store/redact"
)

// Imported says what Import did.
type Imported struct {
	Sessions []ID // those that gained steps
	Steps    int
	Skipped  int // transcripts that held nothing new
	Left     int // sessions that were not begun before the deadline
	Faults   []error
}

// ImportOptions say how Import goes about its work.
type ImportOptions struct {
	// Deadline, if set, is when it begins no further session.
	Deadline time.Time
	// LeaveLive passes over sessions that may be going on, and whose hooks are about to record them.
	LeaveLive bool
	// Progress, if set, is called after each session, by one goroutine at a time.
	Progress func(done, total int)
}

// maxImporters is how many sessions are read at once at most, since each takes some tens of megabytes.
const maxImporters = 4

// importJob is one session's transcripts, and what came of reading them.
type importJob struct {
	id      ID
	sources []transcript.Source
	begun   bool
	added   int
	err     error
}

// lastActive returns when the session did something last. A copied file's time says little, so its start comes first.
func (j *importJob) lastActive() time.Time {
	return cmp.Or(j.sources[0].Started, j.sources[0].Modified)
}

func (j *importJob) mayBeLive() bool {
	const quiet = 10 * time.Minute
	return slices.ContainsFunc(j.sources, func(src transcript.Source) bool { return time.Since(src.Modified) < quiet })
}

// Import reads transcripts into their sessions, the newest first and several at once.
// Each goes on from where it was last read, and adds only what neither an earlier
// import nor a hook has recorded. One that cannot be read is a fault, and the rest go on.
func (s *Store) Import(ctx context.Context, sources []transcript.Source, o ImportOptions) (result Imported, err error) {
	jobs, skipped, err := s.importJobs(ctx, sources)
	if err != nil {
		return result, err
	}
	if o.LeaveLive {
		jobs = slices.DeleteFunc(jobs, (*importJob).mayBeLive)
	}
	s.runImports(ctx, jobs, o)

	result.Skipped = skipped
	for _, job := range jobs {
		switch {
		case !job.begun:
			result.Left++
		case job.err != nil:
			result.Faults = append(result.Faults, fmt.Errorf("%s: %w", job.sources[0].Path, job.err))
		case job.added == 0:
			result.Skipped += len(job.sources)
		default:
			result.Sessions = append(result.Sessions, job.id)
			result.Steps += job.added
		}
	}
	return result, ctx.Err()
}

// importJobs groups transcripts by session, and counts those that are not to be read.
func (s *Store) importJobs(ctx context.Context, sources []transcript.Source) (jobs []*importJob, skipped int, err error) {
	sealed, err := s.tips(ctx, refPrefix)
	if err != nil {
		return nil, 0, err
	}
	// A session that was pulled is whole already, and a forgotten one is to stay so.
	pulled := map[ID]bool{}
	for _, t := range sealed {
		pulled[t.ID] = !s.recordedHere(t.ID)
	}
	byID := map[ID]*importJob{}
	for _, src := range sources {
		id := IDOf(src.Agent, src.Session)
		if pulled[id] || s.forgotten(id) {
			skipped++
			continue
		}
		if byID[id] == nil {
			byID[id] = &importJob{id: id}
			jobs = append(jobs, byID[id])
		}
		byID[id].sources = append(byID[id].sources, src)
	}
	return jobs, skipped, nil
}

func (s *Store) runImports(ctx context.Context, jobs []*importJob, o ImportOptions) {
	newestFirst := slices.SortedStableFunc(slices.Values(jobs), func(a, b *importJob) int { return b.lastActive().Compare(a.lastActive()) })
	slots := make(chan struct{}, min(runtime.GOMAXPROCS(0), maxImporters))
	var running sync.WaitGroup
	var reporting sync.Mutex
	done := 0
	for _, job := range newestFirst {
		slots <- struct{}{}
		overdue := !o.Deadline.IsZero() && time.Now().After(o.Deadline)
		if overdue || ctx.Err() != nil {
			break
		}
		job.begun = true
		running.Go(func() {
			job.added, job.err = s.importSession(ctx, job.sources)
			<-slots
			reporting.Lock()
			defer reporting.Unlock()
			done++
			if o.Progress != nil {
				o.Progress(done, len(jobs))
			}
		})
	}
	running.Wait()
}

// importSession reads one session's transcript and those of its subagents.
func (s *Store) importSession(ctx context.Context, sources []transcript.Source) (added int, err error) {
	r, err := s.Record(ctx, sources[0].Agent, sources[0].Session)
	if err != nil {
		return 0, err
	}
	r.batch = &batch{}
	defer func() { err = errors.Join(err, r.batch.close(), r.Close()) }()
	if r.state.Summary.Branch == "" {
		r.state.Summary.Branch = redact.New().Text(sources[0].Branch)
	}
	var m *merger
	for _, src := range sources {
		key := "import " + src.Subagent + " " + src.Path
		c := r.state.Cursors[key]
		if c.Size == src.Size && c.Modified.Equal(src.Modified) {
			continue
		}
		if m == nil {
			if m, err = r.newMerger(); err != nil {
				return 0, err
			}
		}
		c.Path = src.Path
		if _, err := m.merge(ctx, src, key, c, 0); err != nil {
			return 0, err
		}
		added = m.added
	}
	return added, r.Seal(ctx)
}
