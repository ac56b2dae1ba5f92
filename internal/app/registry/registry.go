// Package registry lists every capability.
package registry

import (
	"slices"

	"annals/internal/app"
	"annals/internal/app/carecmd"
	"annals/internal/app/documentcmd"
	"annals/internal/app/exchangecmd"
	"annals/internal/app/itemcmd"
	"annals/internal/app/lessoncmd"
	"annals/internal/app/recordcmd"
	"annals/internal/app/rulecmd"
	"annals/internal/app/scancmd"
	"annals/internal/app/sessioncmd"
	"annals/internal/app/setupcmd"
	"annals/internal/app/taskcmd"
	"annals/internal/app/whycmd"
)

// All returns every capability, in the order of the manual.
func All() []app.Capability {
	return slices.Concat(
		group("Memory",
			recordcmd.Add(),
			recordcmd.Run(),
			recordcmd.Recall(),
			recordcmd.Brief(),
			itemcmd.Search(),
			itemcmd.List(),
			itemcmd.Show(),
			recordcmd.Occurred(),
			recordcmd.Amend(),
			recordcmd.Answer(),
			recordcmd.Link(),
			recordcmd.Split(),
			recordcmd.Retract(),
			itemcmd.Undo(),
			itemcmd.Reopen(),
			recordcmd.Accept(),
			recordcmd.Dismiss(),
		),
		group("Rules and lessons",
			scancmd.Scan(),
			rulecmd.Distil(),
			rulecmd.Prove(),
			rulecmd.Retire(),
			lessoncmd.Lessons(),
			lessoncmd.Refresh(),
			lessoncmd.Promote(),
		),
		group("Gate",
			taskcmd.Add(),
			taskcmd.Start(),
			taskcmd.Pause(),
			taskcmd.Adopt(),
			taskcmd.Evidence(),
			taskcmd.Cancel(),
			taskcmd.Waive(),
			taskcmd.Finish(),
			taskcmd.Caught(),
			taskcmd.Report(),
		),
		group("Provenance",
			whycmd.Why(),
			whycmd.Blame(),
			whycmd.Rejected(),
			whycmd.Files(),
			whycmd.Commits(),
			whycmd.CommitShow(),
		),
		group("Sessions",
			sessioncmd.Told(),
			sessioncmd.List(),
			sessioncmd.Show(),
			sessioncmd.File(),
			sessioncmd.Fork(),
			whycmd.SessionReject(),
			sessioncmd.Import(),
			sessioncmd.Push(),
			sessioncmd.Pull(),
			sessioncmd.Forget(),
			sessioncmd.Prune(),
		),
		group("Knowledge",
			documentcmd.Ingest(),
			documentcmd.View(),
			documentcmd.Outdated(),
			documentcmd.Excerpts(),
			documentcmd.ExtractNext(),
			documentcmd.ExtractSubmit(),
		),
		group("Knowledge", documentcmd.Reviews()...),
		group("Knowledge", documentcmd.RegressRun(), documentcmd.RegressPromote()),
		group("Set-up and care",
			setupcmd.Init(),
			setupcmd.Learn(),
			setupcmd.Uninstall(),
			setupcmd.Status(),
			carecmd.Save(),
			carecmd.Sync(),
			carecmd.Verify(),
			carecmd.Doctor(),
			carecmd.Restore(),
			carecmd.Pack(),
			exchangecmd.Import(),
			exchangecmd.Export(),
			capabilitiesCapability(),
			setupcmd.Version(),
		),
	)
}

func group(name string, capabilities ...app.Capability) []app.Capability {
	for i := range capabilities {
		capabilities[i].Group = name
	}
	return capabilities
}
