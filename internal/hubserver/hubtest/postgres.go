// Package hubtest gives tests and benchmarks a real PostgreSQL of their own, on loopback, which they may crash and start again.
package hubtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrAbsent says that PostgreSQL's programs were not found.
var ErrAbsent = errors.New("PostgreSQL is not installed: run .ci/postgres/install DIR and set ANNALS_TEST_POSTGRES=DIR/bin")

// named is read before a TestMain can clear the environment.
var named = os.Getenv("ANNALS_TEST_POSTGRES")

// Postgres is a database server with one empty database.
type Postgres struct {
	// URL is the database's address. It stays the same across Crash and Restart.
	URL string
	// Bin is the folder of PostgreSQL's programs, such as pg_dump.
	Bin string

	dir, port string
	as        *syscall.SysProcAttr
	server    *exec.Cmd
	exited    chan struct{}
}

// New starts a server that lasts as long as the test, which is skipped if PostgreSQL is not installed.
func New(tb testing.TB) *Postgres {
	tb.Helper()
	p, err := Start()
	if errors.Is(err, ErrAbsent) && named == "" {
		tb.Skip(err)
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(p.Close)
	return p
}

// Start starts a server in a scratch folder, with PostgreSQL's own settings for durability.
func Start() (_ *Postgres, err error) {
	p := &Postgres{Bin: installed()}
	if p.Bin == "" {
		return nil, ErrAbsent
	}
	if p.dir, err = os.MkdirTemp("", "annals-postgres-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	password := rand.Text()
	if err := os.WriteFile(filepath.Join(p.dir, "password"), []byte(password), 0o644); err != nil { // the folder is private
		return nil, err
	}
	if p.as, err = unprivileged(p.dir); err != nil {
		return nil, err
	}
	initdb := p.command("initdb", "--pgdata=data", "--username=annals", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w: %s", err, out)
	}
	addr, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	_, p.port, _ = net.SplitHostPort(addr)
	p.URL = fmt.Sprintf("postgres://annals:%s@%s/postgres?sslmode=disable", password, addr)
	return p, p.Restart()
}

// installed returns the folder of the PostgreSQL that was named, or else of that on the PATH, or else of Debian's, or "".
// It follows symlinks, since one may lie where the server's user cannot look.
func installed() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if named != "" {
		found = []string{filepath.Join(named, "initdb")}
	}
	for _, path := range slices.Backward(found) {
		if path, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Dir(path)
		}
	}
	return ""
}

// FreeAddress returns a loopback address on which nothing listens just now.
func FreeAddress() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.Bin, name), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.dir, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}, p.as
	return cmd
}

// Restart starts the server after a Crash, and returns once it has recovered.
func (p *Postgres) Restart() error {
	log, err := os.Create(filepath.Join(p.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server := p.command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", p.port, "-k", "", "-c", "max_connections=200")
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.server, p.exited = server, exited
	go func() {
		_ = server.Wait() // a crash is what it is for
		close(exited)
	}()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, p.URL)
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-time.After(30 * time.Millisecond):
			continue
		case <-exited:
		case <-ctx.Done():
		}
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("start PostgreSQL: %w: %s", err, said)
	}
}

// Crash ends every process of the server at once, with no checkpoint, so that the next start recovers from the write-ahead log.
func (p *Postgres) Crash() {
	if p.server == nil {
		return
	}
	if p.server.Process.Signal(syscall.SIGQUIT) != nil {
		_ = p.server.Process.Kill() // it may have ended already
	}
	<-p.exited
	p.server = nil
}

// Close ends the server and deletes its files.
func (p *Postgres) Close() {
	p.Crash()
	os.RemoveAll(p.dir)
}
