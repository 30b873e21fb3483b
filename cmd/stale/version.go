package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// release is set by `make dist`.
var release string

type versionCommand struct{}

func (versionCommand) Run(terminal console) error { //nolint:unparam // kong calls only a Run that returns an error.
	terminal.printf("%s\n", thisBuild())
	return nil
}

type build struct{ version, commit string }

// thisBuild falls back on what Go recorded of the checkout, as after `go install`.
func thisBuild() build {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	b := build{version: cmp.Or(release, info.Main.Version, "(devel)")}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			b.commit = setting.Value
		}
	}
	return b
}

func (b build) String() string {
	const shortCommit = 12
	commit := ""
	if b.commit != "" {
		commit = "commit " + b.commit[:min(len(b.commit), shortCommit)] + ", "
	}
	return "stale " + b.version + " (" + commit + runtime.Version() + ", " + runtime.GOOS + "/" + runtime.GOARCH + ")"
}
