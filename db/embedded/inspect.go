package embedded

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

var (
	errNotInstalled = errors.New("nothing is on PATH to fetch it with")
	condaClients    = []string{"micromamba", "mamba", "conda"}
)

// Program is one that a store needs. With no Path and no Err, the first start will install it.
type Program struct {
	Name, Path string
	Err        error
}

// Inspection is the state of an embedded store. URL is empty unless it is running.
type Inspection struct {
	URL      string
	Programs []Program
}

// InspectPostgres reports the state of Postgres without installing, starting or writing anything.
func InspectPostgres(ctx context.Context, dir string) Inspection {
	p := newPostgres(dir, &installer{lookOnly: true})
	var bin string
	major, err := p.major()
	if err == nil {
		bin, err = p.programs.postgres(ctx, major)
	}
	programs := []Program{located("Postgres", bin, err, condaClients...)}
	if _, err := postgresAccount(ctx); err != nil {
		programs = append(programs, Program{Name: "Postgres", Err: err})
	}
	return Inspection{runningAt(dir, p), programs}
}

// HasPostgres reports whether Postgres has ever kept data in the folder. A folder that cannot be read counts as
// having some.
func HasPostgres(dir string) bool {
	major, err := newPostgres(dir, nil).major()
	return err != nil || major != anyMajor
}

// InspectFalkorDB reports the state of FalkorDB without installing, starting or writing anything.
func InspectFalkorDB(ctx context.Context, dir string) Inspection {
	f := newFalkor(dir, &installer{lookOnly: true})
	server, serverErr := f.programs.redis(ctx)
	module, moduleErr := f.programs.falkorModule(ctx)
	return Inspection{
		runningAt(dir, f),
		[]Program{located("Redis", server, serverErr, condaClients...), located("FalkorDB module", module, moduleErr, "npm")},
	}
}

func located(name, path string, err error, clients ...string) Program {
	if errors.Is(err, errNotInstalled) &&
		slices.ContainsFunc(clients, func(client string) bool { return len(onPath(client)) > 0 }) {
		return Program{Name: name}
	}
	return Program{name, path, err}
}

func runningAt(dir string, e engine) string {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return ""
	}
	files := runFiles(dir, e)
	server := process{pidFile: files + ".pid"}
	// Trying the lock would create the file.
	if _, err := os.Stat(server.pidFile); err != nil {
		return ""
	}
	if running, err := server.running(); err != nil || !running {
		return ""
	}
	sockets, err := os.Readlink(files + ".sockets")
	if err != nil {
		sockets = filepath.Dir(files)
	}
	return e.url(sockets)
}
