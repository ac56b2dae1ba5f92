package shell

// CannotFail reports whether a command line exits with 0 whatever the project does.
func CannotFail(command string) bool { return among(command, "true :") }

// SameCommand returns a form that is equal for lines that must behave alike.
func SameCommand(command string) string { return command }

// RunsTests knows a test command by its words.
func RunsTests(command string) bool { return Analyze(command).Core == "go test ./..." }
