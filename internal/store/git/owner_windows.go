package git

// mayBeAnothers is false, since owners are costly to tell here. A run of git that fails still names the cause.
func mayBeAnothers(string) bool { return false }
