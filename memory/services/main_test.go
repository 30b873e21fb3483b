package services_test

import (
	"flag"
	"testing"

	"stale/db/dbtest"
)

func TestMain(m *testing.M) {
	// Seeded and quick by default. Flags on the command line are parsed later, and win.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "20", "rapid.steps": "70", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	dbtest.Main(m)
}
