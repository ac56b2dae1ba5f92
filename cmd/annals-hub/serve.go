package main

import (
	"context"
	"net"
	"net/http"

	"github.com/spf13/cobra"

	"annals/internal/hub/db"
	"annals/internal/hub/jobs"
	"annals/internal/hub/server"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve every project in the database", Args: cobra.NoArgs}
	listen := cmd.Flags().String("listen", "127.0.0.1:7708", "the `ADDRESS` to listen on")
	return withDatabase(cmd, func(ctx context.Context, d *db.DB, _ []string) error {
		listener, err := net.Listen("tcp", *listen)
		if err != nil {
			return err
		}
		log := newLogger()
		queue, err := jobs.NewQueue(d, log)
		if err != nil {
			return err
		}
		go queue.Expire(ctx)
		context.AfterFunc(ctx, func() { listener.Close() })
		return http.Serve(listener, server.New(server.Options{DB: d, Log: log, Jobs: queue}))
	})
}
