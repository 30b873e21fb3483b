// Command stale serves and administers Stale.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"stale/memory/ingest/files"
)

type commandLine struct {
	Globals

	Serve   serveCommand   `cmd:"" help:"Run the pages, the REST API and the MCP server."`
	User    userCommand    `cmd:"" help:"Manage people."`
	Key     keyCommand     `cmd:"" help:"Manage API keys."`
	Proxy   proxyCommand   `cmd:"" help:"Stand between an agent and its MCP servers: check each call, and record each result."`
	Guard   guardCommand   `cmd:"" help:"Stop an agent's tool calls unless it has an allowed action for them."`
	Verify  verifyCommand  `cmd:"" help:"Check each ledger's chain, and each graph against its ledger."`
	Rebuild rebuildCommand `cmd:"" help:"Make each graph again from its ledger."`
	Backup  backupCommand  `cmd:"" help:"Write the whole installation to one file, while it serves."`
	Restore restoreCommand `cmd:"" help:"Fill an empty installation from a backup."`
	Eval    evalCommand    `cmd:"" help:"Score ingest on labelled pairs of statements, or on a mailbox."`
	Doctor  doctorCommand  `cmd:"" help:"Say what is missing or misconfigured, and the fix. It takes the flags of serve, and changes nothing."`
	Version versionCommand `cmd:"" help:"Print the version, and what it was built from."`
}

// Globals are the flags that every command takes.
type Globals struct {
	Data        string `default:".stale" placeholder:"DIR" type:"path" help:"Folder for the embedded stores and the generated secret key; ${default} by default."`
	DatabaseURL string `placeholder:"URL" help:"A Postgres server of your own, in place of the embedded one."`
	FalkorDBURL string `name:"falkordb-url" placeholder:"URL" help:"A FalkorDB server of your own, in place of the embedded one."`
	SecretKey   string `placeholder:"KEY" help:"Encrypts stored credentials and signs cookies. Generated into the data folder if not given."`

	LogFlags
}

// console is where a command reads and writes. Results go to Out; progress and logs to Err.
type console struct {
	In       io.Reader
	Out, Err io.Writer
}

func (c console) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.Out, format, args...) }

func (c console) notef(format string, args ...any) { _, _ = fmt.Fprintf(c.Err, format, args...) }

func main() {
	files.Confine()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr})
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "stale:", err)
		os.Exit(exitStatus(err))
	}
}

// blockingError ends the process with status 2, the only one on which a host holds a tool call
// back. A command line that cannot be read is one too, since it may have been meant for the guard.
type blockingError struct{ error }

func (e blockingError) Unwrap() error { return e.error }

func exitStatus(err error) int {
	if _, blocks := errors.AsType[blockingError](err); blocks {
		return 2
	}
	return 1
}

func run(ctx context.Context, args []string, terminal console) error {
	var line commandLine
	parser, err := kong.New(&line,
		kong.Name("stale"),
		kong.Description("Memory for agents that knows when it has gone out of date."),
		kong.DefaultEnvars("STALE"),
		kong.Writers(terminal.Out, terminal.Err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(&line.Globals, terminal),
	)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return blockingError{fmt.Errorf("%w (see stale --help)", err)}
	}
	if terminal.Err == os.Stderr {
		// What libraries log then has the same form.
		slog.SetDefault(line.logger(terminal.Err))
	}
	return command.Run()
}
