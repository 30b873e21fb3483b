package claims_test

import (
	"flag"
	"testing"
)

func TestMain(m *testing.M) {
	// Seeded by default. Flags on the command line are parsed later, and win.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
