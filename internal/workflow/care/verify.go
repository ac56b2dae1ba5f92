// Package care looks after a checkout's ledger as a whole: it verifies, saves, purges and
// syncs. Each of those has a share in the store, and another in the parts that write there.
package care

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/item"
	"annals/internal/workspace"
)

// Verify checks the ledger of an open store, the records in it, and the files beside it.
func Verify(ctx context.Context, ws *workspace.Workspace) (store.Audit, error) {
	audit, err := ws.Store().Verify(ctx, checkRecord)
	for _, key := range ws.Config.Unknown {
		audit.Findings = append(audit.Findings, store.Finding{
			Code: "unknown_config_key", Severity: store.Harm, Message: workspace.UnknownKey(key), Repair: "correct its spelling, or upgrade annals",
		})
	}
	if missing := ws.Project().Missing(); len(missing) > 0 && audit.Events > 0 && !ws.Project().Private() {
		audit.Findings = append(audit.Findings, store.Finding{
			Code: "missing_file", Severity: store.Untidy, Message: "missing: " + strings.Join(missing, ", "), Repair: "annals init",
		})
	}
	ws.DamageIsReported()
	return audit, err
}

func checkRecord(it item.Item) []store.Finding {
	faults := record.Faults(item.Content{Type: it.Type, Title: it.Title, Fields: it.Fields})
	if len(faults) == 0 || record.Required(it.Type) == nil {
		return nil
	}
	return []store.Finding{{
		Code: "malformed_record", Severity: store.Harm,
		Message: fmt.Sprintf("%s: %s", it.ID, strings.Join(faults, "; ")), Repair: fmt.Sprintf("annals amend %s --field K=V", it.ID),
	}}
}
