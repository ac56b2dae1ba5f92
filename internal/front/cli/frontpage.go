package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// everydayCommands are those that `annals --help` shows, each in a newcomer's words.
var everydayCommands = [][2]string{
	{"init", "Set up in this repository, and learn from its history and your agents' past sessions"},
	{"status", "Say what is known here, and whether anything needs you"},
	{"brief", "Show what an agent is told when it starts"},
	{"told", "List what agents were told or refused, and what they did next"},
	{"why", "Say why a line is there, and what was already tried"},
	{"search", "Search the records, the documents and past sessions"},
	{"add", "Write down a failure and its fix, or a decision"},
	{"finish", "Check that the work is really done"},
	{"outdated", "List what the documents name and the code no longer has"},
	{"serve", "Show all of it in your browser"},
	{"doctor", "Find out why something is not working"},
}

// frontPage is the help of annals itself, unless all commands are asked for.
func frontPage(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString(root.Short + "\n\nUsage:\n  annals COMMAND [flags]\n\nEveryday commands:\n")
	for _, command := range everydayCommands {
		fmt.Fprintf(&page, "  %-9s %s\n", command[0], command[1])
	}
	page.WriteString("\nAfter `annals init` it works by itself. `annals help --all` lists every command, and\n`annals COMMAND --help` explains one.\n")
	return page.String()
}

// offerFullHelp lets --all, beside --help or after help, ask for every command. It returns where that is noted.
func offerFullHelp(root *cobra.Command) (all *bool) {
	const usage = "with --help, list every command"
	all = root.Flags().Bool("all", false, usage)
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil && help != root {
		help.Flags().BoolVar(all, "all", false, usage)
	}
	return all
}
