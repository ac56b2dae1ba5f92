package hub

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/local"
	"annals/internal/store/project"
)

// filesTable holds the ledger files that need no sending, by the local store's id and their folder.
const filesTable = "hub_files"

// pushBytes is where a batch ends, well short of what a hub takes, so that a slow link sends it in time.
const pushBytes = 2 << 20

// Options adjust a sync.
type Options struct {
	// RetryAfter is how long an event that the hub refused waits before it is offered again.
	RetryAfter time.Duration
	// OnPurged, if set, is given the items whose tombstones were fetched, before anything is sent.
	// Until it succeeds, later syncs give it them again.
	OnPurged func([]event.ItemID) error
}

// Synced says what one sync did.
type Synced struct {
	// Sent and Fetched count the events that the other side lacked.
	Sent, Fetched int
	// Refused says of each event that the hub refused for the first time, why. Waiting counts all that it has refused.
	Refused []string
	Waiting int
	// ReadOnly says that nothing was sent, since the token may not write.
	ReadOnly bool
	// StartedOver says that the log was not the one last seen, so all was exchanged again.
	StartedOver bool
}

// Sync fetches the events that a checkout lacks, and then sends those that the hub may lack. It leaves the
// work tree as it is, and holds no lock while it waits for the hub. Cut short at any point, it goes on from
// there the next time. Only one may run in a clone at a time: see Exclusively.
func Sync(ctx context.Context, s *store.Store, c *Client, o Options) (Synced, error) {
	f, err := newFollower(ctx, s)
	if err != nil {
		return Synced{}, err
	}
	x := &exchange{
		follower: f, client: c, options: o, onDefault: s.Project.MayBeDefault(s.Branch),
		files: local.NewTable[[]ledger.Name](s.Local, filesTable), refusals: local.NewTable[refusal](s.Local, refusedTable),
	}
	if x.pending, err = x.refusals.Under(ctx, ""); err != nil {
		return Synced{}, err
	}
	err = x.run(ctx)
	if Is(err, CodeLogChanged) {
		if err = x.startOver(ctx); err == nil {
			err = x.run(ctx)
		}
	}
	x.did.Fetched, x.did.Waiting = f.added, len(x.pending)
	return x.did, err
}

// exchange is one sync.
type exchange struct {
	*follower
	client  *Client
	files   local.Table[[]ledger.Name]
	did     Synced
	options Options
	// refusals holds the events that the hub has refused, and pending is its content.
	refusals local.Table[refusal]
	pending  map[string]refusal

	batch      []event.Event
	batchBytes int
	// onDefault says that the default branch is checked out. If not, merged holds the paths of its ledger files, once they are needed.
	onDefault bool
	merged    map[string]bool
}

// run fetches first, so that what the hub has already is not sent.
func (x *exchange) run(ctx context.Context) error {
	err := x.follow(ctx, func(ctx context.Context, after Cursor) (Page, error) {
		page, mayWrite, err := x.client.Fetch(ctx, after, x.Acknowledged)
		x.did.ReadOnly = !mayWrite
		return page, err
	})
	err = errors.Join(err, x.reportPurged(ctx))
	if err != nil || x.did.ReadOnly {
		return err
	}
	if !x.KeepsRefusals { // an earlier version forgot what was refused, so all that it sent is offered once more
		x.Sent, x.KeepsRefusals = 0, true
		if err := x.forgetFiles(ctx); err != nil {
			return err
		}
	}
	if err := x.offerRefused(ctx); err != nil {
		return err
	}
	// The local store goes first, so that this clone's purges arrive before what they cover.
	if err := x.sendLocal(ctx); err != nil {
		return err
	}
	return x.sendLedger(ctx)
}

// startOver forgets what was exchanged. This clone may hold the only copy left of what others sent, so that is sent too.
func (x *exchange) startOver(ctx context.Context) error {
	end, err := x.store.Local.End(ctx)
	if err != nil {
		return err
	}
	x.progress = progress{Resend: end.Seq, Purged: x.Purged, KeepsRefusals: true}
	x.served, x.did.StartedOver = map[event.ID]bool{}, true
	x.batch, x.batchBytes = nil, 0
	return x.forgetFiles(ctx)
}

// forgetFiles has every ledger file read again, and saves the progress.
func (x *exchange) forgetFiles(ctx context.Context) error {
	folders, err := x.files.Under(ctx, "")
	if err != nil {
		return err
	}
	if err := x.files.Change(ctx, nil, slices.Collect(maps.Keys(folders))); err != nil {
		return err
	}
	return x.save(ctx)
}

// reportPurged hands on the fetched purges that have not been applied yet.
func (x *exchange) reportPurged(ctx context.Context) error {
	if len(x.Purged) == 0 || x.options.OnPurged == nil {
		return nil
	}
	if err := x.options.OnPurged(x.Purged); err != nil {
		return err
	}
	x.Purged = nil
	return x.save(ctx)
}

// sendLocal sends the local store's new events. A derived one waits until a ledger holds it.
func (x *exchange) sendLocal(ctx context.Context) error {
	for full := true; full; {
		full = false
		seq, err := x.store.Local.Own(ctx, x.Sent, x.Resend, func(e event.Event) bool {
			full = !x.store.Rederives(e) && x.add(e)
			return !full
		})
		if err != nil || seq == x.Sent {
			return err
		}
		if err := x.flush(ctx); err != nil {
			return err
		}
		x.Sent = seq
		if err := x.save(ctx); err != nil {
			return err
		}
	}
	return nil
}

// sendLedger reads the files that are new to this clone, and sends what sendLocal does not: events that came by git, and derived ones.
func (x *exchange) sendLedger(ctx context.Context) error {
	l := ledger.Open(x.store.Project)
	folders, err := l.Folders()
	if err != nil {
		return err
	}
	for _, folder := range folders {
		key := x.id + "/" + folder
		done, _, err := x.files.Get(ctx, key)
		if err != nil {
			return err
		}
		names, err := l.List(folder)
		if err != nil {
			return err
		}
		var sent []ledger.Name
		for _, name := range names {
			if _, found := slices.BinarySearch(done, name); found {
				continue
			}
			if finished, err := x.sendFile(ctx, l, name); err != nil {
				return err
			} else if finished {
				sent = append(sent, name)
			}
		}
		if err := x.flush(ctx); err != nil {
			return err
		}
		if len(sent) > 0 {
			if err := x.files.Put(ctx, key, slices.Sorted(slices.Values(append(done, sent...)))); err != nil {
				return err
			}
		}
	}
	return nil
}

// sendFile reports whether it is done with a file. One that is damaged, that git has just taken away, or whose events must wait, is read again next time.
func (x *exchange) sendFile(ctx context.Context, l *ledger.Ledger, name ledger.Name) (done bool, err error) {
	events, waiting := 0, false
	damage, err := l.Read(name, func(e event.Event) error {
		events++
		seq, fetched, err := x.store.Local.Find(ctx, e.ID)
		onHub := fetched && seq > x.Resend
		isKeptTombstone := fetched && e.Op == item.OpPurged // reading one keeps it, as if it were fetched
		byGit := seq == 0 || isKeptTombstone
		isUnsentDerived := x.store.Rederives(e) && !onHub
		switch {
		case err != nil:
		case byGit && !x.isMerged(ctx, name):
			waiting = true
		case byGit || isUnsentDerived:
			if x.add(e) {
				err = x.flush(ctx)
			}
		}
		return err
	})
	return events > 0 && !waiting && len(damage) == 0, err
}

// isMerged reports whether the default branch holds a file of the ledger. Until it does, another's
// events are not sent under this token: checking out a stranger's branch must give the stranger no say.
func (x *exchange) isMerged(ctx context.Context, name ledger.Name) bool {
	if x.onDefault {
		return true
	}
	if x.merged == nil {
		x.merged = map[string]bool{}
		repo := x.store.Project.Repo
		branch := repo.DefaultBranch(ctx)
		for _, ref := range []string{"refs/heads/", "refs/remotes/origin/"} {
			files, _ := repo.Tree(ctx, ref+branch, project.LedgerDir) // a branch that is not there holds none
			for _, f := range files {
				x.merged[f.Path] = true
			}
		}
	}
	return x.merged[name.Path()]
}

// add puts an event in the batch if it is one to send, and reports whether the batch is full.
// One that was purged is not: its tombstone says all that there is to say.
func (x *exchange) add(e event.Event) (full bool) {
	switch {
	case e.Private || e.Body == nil || x.served[e.ID]:
	case len(e.Line) > MaxLineBytes:
		x.reportRefused(e, "it is too large")
	default:
		x.batch, x.batchBytes = append(x.batch, e), x.batchBytes+len(e.Line)+1
	}
	return len(x.batch) == MaxBatchEvents || x.batchBytes >= pushBytes
}

// flush sends the batch, and keeps the receipt's cursor before anything can be noted as sent.
func (x *exchange) flush(ctx context.Context) error {
	if len(x.batch) == 0 {
		return nil
	}
	receipt, err := x.client.Push(ctx, x.Acknowledged, x.batch)
	if err != nil {
		return err
	}
	if err := x.noteRefusals(ctx, receipt); err != nil {
		return err
	}
	x.did.Sent, x.Acknowledged, x.batch, x.batchBytes = x.did.Sent+receipt.Stored, receipt.Cursor, nil, 0
	return x.save(ctx)
}
