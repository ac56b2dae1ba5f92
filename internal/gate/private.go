package gate

import "annals/internal/gate/caught"

const historyTable = "check history"

// Private returns the local tables that hold commands and their failures, which a purge empties.
func Private() []string { return []string{historyTable, caught.StopsTable} }
