package main

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"annals/internal/app"
	"annals/internal/hub"
	"annals/internal/hubserver"
	"annals/internal/hubserver/db"
	"annals/internal/hubserver/jobs"
	"annals/internal/problem"
)

// shutdownGrace is how long requests under way may take once the process is asked to stop.
const shutdownGrace = 25 * time.Second

type serveFlags struct {
	listen, cache, cert, key string
	behindProxy              bool
	rate                     int
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve every project in the database",
		Long: "Serve every project in the database. Run any number, on any machines that have git.\n" +
			"If ANNALS_HUB_METRICS_TOKEN is set, /metrics asks for it as a bearer token.",
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error { return f.check() },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:7708", "the `ADDRESS` to listen on; beyond loopback it needs --tls-cert or --behind-proxy")
	flags.StringVar(&f.cert, "tls-cert", "", "the `FILE` of the certificate chain, in PEM")
	flags.StringVar(&f.key, "tls-key", "", "the `FILE` of its private key, in PEM")
	flags.BoolVar(&f.behindProxy, "behind-proxy", false, "a proxy ends TLS, and nothing else can reach the address")
	flags.StringVar(&f.cache, "cache", "", "the `DIR` for disposable indexes (default: annals-hub in the user's cache folder)")
	flags.IntVar(&f.rate, "rate", 500, "the `N` requests a second that one token may make of this process; 0 for no limit")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return withDatabase(cmd, func(ctx context.Context, d *db.DB, _ []string) error { return f.serve(ctx, d, newLogger()) })
}

// check refuses what is wrong before the database is touched, and fills in the cache.
func (f *serveFlags) check() error {
	host, _, err := net.SplitHostPort(f.listen)
	if err != nil {
		return problem.Invalid("usage", "%q is not an address and a port", f.listen).WithHint("give one such as 127.0.0.1:7708, or :7708 for every address")
	}
	if !hub.IsLoopback(host) && f.cert == "" && !f.behindProxy {
		return problem.Invalid("no_tls", "tokens would reach %s in the clear", f.listen).
			WithHint("give --tls-cert and --tls-key, or --behind-proxy if a proxy ends TLS")
	}
	if _, err := exec.LookPath("git"); err != nil {
		return problem.Unavailable("no_git", "git is not on the PATH").WithHint("install git")
	}
	if f.cache == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return problem.Invalid("no_cache", "find a cache folder: %w", err).WithHint("give one with --cache")
		}
		f.cache = filepath.Join(dir, "annals-hub")
	}
	return nil
}

// serve answers requests until ctx is done, and then lets those under way finish.
func (f *serveFlags) serve(ctx context.Context, d *db.DB, log *slog.Logger) error {
	listener, address, err := f.listener()
	if err != nil {
		return err
	}
	defer listener.Close()
	queue, err := jobs.NewQueue(d, log)
	if err != nil {
		return err
	}
	go queue.Expire(ctx)
	handler, err := hubserver.New(hubserver.Options{DB: d, Log: log, Cache: f.cache, Rate: f.rate, MetricsToken: os.Getenv("ANNALS_HUB_METRICS_TOKEN"), Jobs: queue})
	if err != nil {
		return err
	}
	defer handler.Close()
	s := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- s.Serve(listener) }()
	log.Info("listening", "url", address, "version", app.Version())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := s.Shutdown(grace); err != nil {
		return errors.Join(err, s.Close())
	}
	return nil
}

// listener returns a listener and its URL.
func (f *serveFlags) listener() (net.Listener, string, error) {
	var config *tls.Config
	if f.cert != "" {
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, "", problem.Invalid("bad_certificate", "read the certificate: %w", err).WithHint("--tls-cert and --tls-key name a pair of PEM files")
		}
		config = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	l, err := net.Listen("tcp", f.listen)
	if err != nil {
		return nil, "", problem.Unavailable("cannot_listen", "%w", err).WithHint("give another address with --listen")
	}
	if config != nil {
		return tls.NewListener(l, config), "https://" + l.Addr().String(), nil
	}
	return l, "http://" + l.Addr().String(), nil
}
