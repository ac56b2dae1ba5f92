package main

import (
	"cmp"
	"context"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"annals/internal/hub"
	"annals/internal/hubserver/db"
	"annals/internal/problem"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Add, list and revoke projects' tokens", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(tokenAddCommand(), tokenListCommand(), withDatabase(
		&cobra.Command{Use: "revoke ID", Short: "End a token at once", Args: cobra.ExactArgs(1)},
		func(ctx context.Context, d *db.DB, args []string) error { return d.Revoke(ctx, args[0]) }))
	return cmd
}

func tokenAddCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add", Short: "Print a new token, and make its project if need be", Args: cobra.NoArgs}
	project := cmd.Flags().String("project", "", "the project's `NAME`; one project is one repository")
	write := cmd.Flags().Bool("write", false, "let it send events, purges and jobs as well as read")
	note := cmd.Flags().String("note", "", "`TEXT` that says who it is for")
	repository := cmd.Flags().String("repository", "", "bind the project to the repository with this `ID`, and not to the first that syncs")
	_ = cmd.MarkFlagRequired("project") // the flag exists
	return withDatabase(cmd, func(ctx context.Context, d *db.DB, _ []string) error {
		token, err := d.AddToken(ctx, *project, *write, *note)
		if err == nil && *repository != "" {
			err = bind(ctx, d, token, *repository)
		}
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), token)
		}
		return err
	})
}

// bind gives a new token's project its repository, and revokes the token if the project holds another.
func bind(ctx context.Context, d *db.DB, token, repository string) error {
	access, _, err := d.Authenticate(ctx, token)
	if err != nil {
		return err
	}
	bound, err := d.Bind(ctx, access.Project, repository)
	if err != nil || bound == repository {
		return err
	}
	return cmp.Or[error](d.Revoke(ctx, access.Token), problem.Refused(hub.CodeWrongRepository, "the project %q holds the repository %s", access.Name, bound).
		WithHint("give this repository a project of another name"))
}

func tokenListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List tokens by id", Args: cobra.NoArgs}
	project := cmd.Flags().String("project", "", "only those of the project with this `NAME`")
	return withDatabase(cmd, func(ctx context.Context, d *db.DB, _ []string) error {
		tokens, err := d.Tokens(ctx, *project)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tPROJECT\tACCESS\tADDED\tNOTE")
		for _, t := range tokens {
			access := "read"
			if t.Revoked != nil {
				access = "revoked"
			} else if t.Write {
				access = "write"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", t.ID, t.Project, access, t.Created.UTC().Format(time.DateOnly), t.Note)
		}
		return table.Flush()
	})
}
