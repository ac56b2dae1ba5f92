// Annals-hub lets checkouts on many machines share what they learn before any of it is merged.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"annals/internal/app"
	"annals/internal/hubserver/db"
	"annals/internal/problem"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "annals-hub:", err)
		if e := problem.From(err); e.Code != "failed" && e.Hint != "" {
			fmt.Fprintln(os.Stderr, "hint:", e.Hint)
		}
		os.Exit(2)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "annals-hub",
		Short:             "Share Annals events between machines, through PostgreSQL",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(serveCommand(), workerCommand(), tokenCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "annals-hub", app.ThisBuild()) },
	})
	return root
}

// withDatabase gives cmd the flag --database, and has it call run with that database open and migrated.
// The context ends when the process is asked to stop.
func withDatabase(cmd *cobra.Command, run func(ctx context.Context, d *db.DB, args []string) error) *cobra.Command {
	address := cmd.Flags().String("database", "", "PostgreSQL `URL`; ANNALS_HUB_DATABASE keeps its password out of the list of processes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		d, err := db.Open(cmd.Context(), cmp.Or(*address, os.Getenv("ANNALS_HUB_DATABASE")))
		if err != nil {
			return err
		}
		defer d.Close()
		return run(cmd.Context(), d, args)
	}
	return cmd
}

// newLogger logs to standard error, one JSON object a line.
func newLogger() *slog.Logger { return slog.New(slog.NewJSONHandler(os.Stderr, nil)) }
