package web_test

import (
	"testing"

	"stale/handlers/handlertest"
)

func TestMain(m *testing.M) { handlertest.Main(m) }
