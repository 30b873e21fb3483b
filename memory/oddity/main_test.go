package oddity_test

import (
	"testing"

	"stale/db/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }
