package main

import (
	"context"

	"github.com/spf13/cobra"

	"annals/internal/hubserver/db"
	"annals/internal/hubserver/jobs"
	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/store/redact"
)

func workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Have a model read the chunks that `annals ingest --hub` sends",
		Long: "Have a model read the chunks that `annals ingest --hub` sends. Run any number, on any machines.\n" +
			"The model is the one under [model] in this user's settings, or in the ANNALS_MODEL variables.",
		Args: cobra.NoArgs,
	}
	return withDatabase(cmd, func(ctx context.Context, d *db.DB, _ []string) error {
		model, err := llm.FromSettings(redact.New().Text)
		if err != nil {
			return err
		}
		if model == nil {
			return problem.Invalid("no_model", "no model is configured").WithHint("set ANNALS_MODEL_URL and ANNALS_MODEL, or [model] in this user's settings")
		}
		return jobs.Work(ctx, d, model, newLogger())
	})
}
