package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/problem"
	"annals/internal/text"
)

// Warn notes something that was passed over, for the answer to report.
func (w *Workspace) Warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(w.warnings, warning) {
		w.warnings = append(w.warnings, warning)
	}
}

// WarnAll notes the first few of many warnings.
func (w *Workspace) WarnAll(warnings []string) {
	const shown = 20
	w.warnings = append(w.warnings, warnings[:min(len(warnings), shown)]...)
	if len(warnings) > shown {
		w.Warn("and %d more like these", len(warnings)-shown)
	}
}

// Warnings returns what has been noted so far.
func (w *Workspace) Warnings() []string { return w.warnings }

// DamageIsReported says that the answer itself lists damage and unknown keys, so that WarnOfDamage does not.
func (w *Workspace) DamageIsReported() { w.damageReported = true }

// WarnOfDamage warns of whatever the open store had to pass over in the config and the ledger, and of a git that refuses to work.
func (w *Workspace) WarnOfDamage(ctx context.Context) {
	w.warnOfOwnership(ctx)
	if w.store == nil {
		return
	}
	troubles, err := w.store.Index.Troubles(ctx)
	if !w.damageReported {
		for _, key := range w.Config.Unknown {
			w.Warn("%s", UnknownKey(key))
		}
		const shown = 5
		for _, damage := range troubles.Damage[:min(len(troubles.Damage), shown)] {
			w.Warn("damaged ledger file: %s; the rest was loaded, and `annals restore` mends it", damage)
		}
		if more := len(troubles.Damage) - shown; more > 0 {
			w.Warn("and %s in the ledger; `annals verify` lists them", text.Plural(more, "more fault"))
		}
	}
	if len(troubles.Unread) > 0 {
		w.Warn("the ledger holds what this version does not know (%s); it is kept, and a newer annals reads it",
			text.Line(strings.Join(troubles.Unread, ", "), 300))
	}
	if err != nil {
		w.Warn("%v", err)
	}
}

// warnOfOwnership warns if git refuses the open checkout, since the answer then lacks whatever git would have said.
func (w *Workspace) warnOfOwnership(ctx context.Context) {
	if w.project == nil || w.Replica {
		return
	}
	if err := w.project.CheckOwnership(ctx); err != nil {
		w.Warn("%v; %s", err, problem.From(err).Hint)
	}
}

// WarnOfUnread warns of documents that have changed since they were last read.
func (w *Workspace) WarnOfUnread(documents []string) {
	if len(documents) > 0 {
		w.Warn("`annals ingest` has yet to read what is new in %s", text.Line(strings.Join(documents, ", "), 200))
	}
}
